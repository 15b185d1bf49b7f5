import { TextInput } from '@mantine/core';
import { randomId } from '@mantine/hooks';
import type { FormErrors } from '@mantine/form';
import type { ReactNode } from 'react';
import { isWait, type Routine, type Step } from '../../../../../src/contracts/routine';
import { refreshed, type Schemas } from '../../api/client';
import type { Toolset } from '../../api/node-queries';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form, SubmitButton } from '../../parts/form';
import { Hint } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { AddStep } from './add-step';
import { ParameterFields } from './parameter-fields';
import { faultsIn } from './routine-faults';
import { routinesOf, saveRoutine, sayOtherNodes } from './routine-store';
import { routineOf, type RoutineValues, valuesOf } from './routine-values';
import type { Insertion } from './step-arguments';
import { StepCard } from './step-card';
import { type StepTool, useStepTools } from './step-tools';

/** A step that a new routine starts with. */
export interface FirstStep {
  step: Step;
  isIncomplete: boolean;
}

export interface RoutineFormProps {
  node: Schemas['Node'];
  toolset: Toolset;
  /** Absent until the node has a service for its routines. */
  service?: Schemas['Service'];
  /** The routine as it was when the form opened. A new one has no name. */
  opened: Routine;
  firstSteps?: FirstStep[];
  onSaved: (saved: { serviceId: string; name: string }, isToTry: boolean) => void;
}

export function RoutineForm({
  node,
  toolset,
  service,
  opened,
  firstSteps,
  onSaved,
}: RoutineFormProps): ReactNode {
  const routines = routinesOf(service);
  const stored = routines.find(({ name }) => name === opened.name) ?? opened;
  const takenNames = routines.filter((routine) => routine !== stored).map(({ name }) => name);
  const { form, isUnsaved, put } = useEditForm({
    stored: { routine: stored },
    toValues: ({ routine }) => valuesOf(routine),
    initial: firstSteps && { steps: firstSteps.map(({ step }, index) => ({ key: `${index}`, step })) },
    toBody: (values) => ({ routine: routineOf(values, stored) }),
    validate: (values): FormErrors => faultsIn(values, tools, takenNames),
  });
  const { steps } = form.values;
  const tools: StepTool[] = useStepTools(
    node.id,
    steps.map(({ step }) => step),
  );
  const reach = service && sayOtherNodes(service, node.id);
  const newName = form.values.name.trim();
  const isRenamed = Boolean(opened.name) && newName !== opened.name;
  // The form's own save of a new name takes the old one away too.
  const isGone = opened.name && !routines.some(({ name }) => name === opened.name || name === newName);

  const save = (_: RoutineValues, button: string): Promise<unknown> =>
    put(async ({ routine, expected }) => {
      const serviceId = await saveRoutine(node, service, routine, expected.routine as Routine);
      await refreshed();
      onSaved({ serviceId, name: routine.name }, button === 'try');
      return { routine };
    });

  return (
    <Form
      form={form}
      isUnsaved={isUnsaved}
      onSubmit={save}
      actions={<SubmitButton name="try">{t('Save and try')}</SubmitButton>}
    >
      {reach && <Notice tone="warn">{reach}</Notice>}
      {isGone && (
        <Notice tone="warn">
          {t('This routine was renamed or deleted elsewhere. Saving adds it again.')}
        </Notice>
      )}
      <TextInput
        label={t('Name')}
        placeholder={t('Good night')}
        maxLength={100}
        data-autofocus
        {...form.getInputProps('name')}
      />
      {isRenamed && (
        <Notice tone="warn">
          {t('Schedules, waiting steps and rules for {name} do not follow it to a new name.', {
            name: opened.name,
          })}
        </Notice>
      )}
      <TextInput
        label={t('What people say')}
        description={t('The assistant reads this to know when to run the routine.')}
        placeholder={t('Good night, or I am going to bed')}
        {...form.getInputProps('description')}
      />
      <ParameterFields form={form} />
      {steps.map((row, index) => (
        <StepCard
          key={row.key}
          {...{ form, row, index }}
          {...tools[index]}
          insertions={insertionsFor(index, form.values, tools, node)}
          isIncomplete={Boolean(firstSteps?.[Number(row.key)]?.isIncomplete)}
        />
      ))}
      <AddStep
        toolset={toolset}
        count={steps.length}
        error={form.errors.steps}
        onAdd={(step) => {
          form.setFieldValue('steps', [...steps, { key: randomId(), step }]);
          // A wait is no longer the last step.
          form.clearFieldError(`steps.${steps.length - 1}`);
        }}
      />
      {service?.source === 'file' && <Hint>{t('Saving changes its entry in your config file.')}</Hint>}
    </Form>
  );
}

const insertionsFor = (
  index: number,
  { parameters, steps }: RoutineValues,
  tools: StepTool[],
  node: Schemas['Node'],
): Insertion[] => [
  ...parameters
    .filter(({ name }) => name)
    .map(({ name, schema }) => ({
      name: `arg.${name}`,
      label: t('The parameter {name}', { name }),
      isList: schema.type === 'array',
    })),
  ...steps.slice(0, index).flatMap(({ step }, earlier) =>
    isWait(step)
      ? []
      : {
          name: `step.${earlier + 1}`,
          label: t('The result of step {number}, {tool}', {
            number: earlier + 1,
            tool: tools[earlier]?.origin?.name ?? step.tool,
          }),
        },
  ),
  ...Object.keys(node.variables).map((name) => ({
    name: `var.${name}`,
    label: t("The node's variable {name}", { name }),
  })),
  { name: 'node.name', label: t("The node's name") },
];
