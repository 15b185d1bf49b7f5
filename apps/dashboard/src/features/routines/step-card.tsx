import { Card, Checkbox, Group, Stack } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { ArrowDown, ArrowUp, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { type CallStep, isWait } from '../../../../../src/contracts/routine';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { Hint, ToolName } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { faultInReferences } from './routine-faults';
import { renumbered, type RoutineValues, type StepRow } from './routine-values';
import { type Insertion, StepArguments } from './step-arguments';
import type { StepTool } from './step-tools';
import { WaitFields } from './wait-fields';

interface Props extends StepTool {
  form: UseFormReturnType<RoutineValues>;
  row: StepRow;
  index: number;
  insertions: Insertion[];
  /** Whether the step comes from a logged call, of which the log lacks some arguments. */
  isIncomplete: boolean;
}

export function StepCard(props: Props): ReactNode {
  const { form, row, index, origin } = props;
  const { step } = row;
  const { steps } = form.values;
  const [number, path] = [index + 1, `steps.${index}`];
  const error = faultInReferences(step, index, form.values) ?? form.errors[path];
  const others = steps.toSpliced(index, 1);

  function arrange(rows: StepRow[]): void {
    form.setFieldValue('steps', renumbered(rows, steps));
    // Errors go by position, so they would now stand at other steps.
    form.clearErrors();
  }

  function setWait(waitSeconds: number): void {
    form.setFieldValue(`${path}.step`, { ...step, waitSeconds });
    form.clearFieldError(path);
  }

  return (
    <Card
      padding="xs"
      role="group"
      aria-label={t('Step {number}', { number })}
      data-path={path}
      tabIndex={-1}
    >
      <Stack gap="xs">
        <Group gap={0} wrap="nowrap">
          <ToolName flex={1}>
            {number}. {isWait(step) ? t('step::Wait') : (origin?.name ?? step.tool)}
          </ToolName>
          <IconButton
            icon={ArrowUp}
            label={t('Move step {number} up', { number })}
            disabled={index === 0}
            onClick={() => arrange(others.toSpliced(index - 1, 0, row))}
          />
          <IconButton
            icon={ArrowDown}
            label={t('Move step {number} down', { number })}
            disabled={number === steps.length}
            onClick={() => arrange(others.toSpliced(index + 1, 0, row))}
          />
          <IconButton
            icon={Trash2}
            label={t('Remove step {number}', { number })}
            onClick={() => arrange(others)}
          />
        </Group>
        {error && (
          <Notice tone="bad" p="xs">
            {error}
          </Notice>
        )}
        {isWait(step) ? (
          <WaitFields seconds={step.waitSeconds} onChange={setWait} />
        ) : (
          <CallFields {...props} step={step} />
        )}
      </Stack>
    </Card>
  );
}

function CallFields({
  form,
  step,
  index,
  origin,
  tool,
  insertions,
  isIncomplete,
}: Props & { step: CallStep }): ReactNode {
  const path = `steps.${index}`;
  const change = (changes: Partial<CallStep>): void =>
    form.setFieldValue(`${path}.step`, { ...step, ...changes });

  function setArgument(name: string, value: unknown): void {
    const entries = Object.entries({ ...step.arguments, [name]: value });
    change({ arguments: Object.fromEntries(entries.filter(([, each]) => each !== undefined)) });
    form.clearFieldError(path);
    form.clearFieldError(`${path}.arguments.${name}`);
  }

  return (
    <>
      {tool?.description && <Hint lineClamp={2}>{tool.description}</Hint>}
      {!origin && (
        <Notice tone="warn" p="xs">
          {t('This node does not offer this tool now, so it cannot run the routine.')}
        </Notice>
      )}
      {isIncomplete && (
        <Notice tone="warn" p="xs">
          {t(
            'The log does not hold all arguments of that call: some were masked, clipped or not stored. Enter those again.',
          )}
        </Notice>
      )}
      <StepArguments
        schema={tool?.inputSchema ?? {}}
        args={step.arguments}
        path={`${path}.arguments`}
        errors={form.errors}
        insertions={insertions}
        onChange={setArgument}
      />
      <Group gap="sm" mt={4}>
        <Checkbox
          label={t('Tell its result')}
          checked={step.isTold}
          onChange={({ target }) => change({ isTold: target.checked })}
        />
        <Checkbox
          label={t('Go on if it fails')}
          checked={step.onFailure === 'continue'}
          onChange={({ target }) => change({ onFailure: target.checked ? 'continue' : 'stop' })}
        />
      </Group>
    </>
  );
}
