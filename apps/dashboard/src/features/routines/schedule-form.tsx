import { Stack } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { api, ApiError, dataOf, type Schemas } from '../../api/client';
import { explainError } from '../../api/explain';
import { heldIn } from '../../api/held';
import { t } from '../../language';
import { ArgumentsForm } from '../../parts/arguments-form';
import { required } from '../../parts/form';
import { Hint } from '../../parts/text';
import { WhenFields } from '../reminders/reminder-form';
import { bodyOf, valuesOf } from '../reminders/reminder-values';
import { Result } from '../tools/test-result';
import { useTrial } from '../tools/use-trial';

interface Props {
  node: Schemas['Node'];
  tool: Schemas['Tool'];
  onSaved: () => void;
}

/** Sets a routine for later. A rule may refuse or hold that, as it may any call. */
export function ScheduleForm({ node, tool: { name, inputSchema }, onSaved }: Props): ReactNode {
  const when = useForm({ initialValues: valuesOf({}), validate: { at: required } });
  const { outcome, ...trial } = useTrial(node.id);
  const isSet = outcome && !outcome.result.isError && !heldIn(outcome.result);

  const finish = useEffectEvent(() => {
    notifications.show({ message: t('{name} is scheduled.', { name }) });
    onSaved();
  });
  useEffect(() => {
    if (isSet) finish();
  }, [isSet]);

  async function schedule(args: Record<string, unknown>): Promise<void> {
    if (when.validate().hasErrors) return;
    const { at, repeat } = bodyOf(when.values, {});
    const body = { nodeId: node.id, name, arguments: args, at, repeat: repeat ?? undefined };
    try {
      await trial.show({ tool: name, args }, dataOf(api.POST('/api/reminders/calls', { body })));
    } catch (error) {
      // The form of the arguments cannot show an error at these fields, which are not its own.
      const { field = '' } = error instanceof ApiError ? error.problem : {};
      if (!(field in when.values)) throw error;
      when.setFieldError(field, explainError(error));
    }
  }

  return (
    <Stack>
      <div onSubmitCapture={trial.clear}>
        <ArgumentsForm isPlain schema={inputSchema} submit={t('verb::Schedule')} onSubmit={schedule}>
          <WhenFields node={node} stored={{ kind: 'call' }} inputOf={when.getInputProps} />
          {bodyOf(when.values, {}).repeat && (
            <Hint>{t('If it or a step needs consent, each run waits for approval.')}</Hint>
          )}
        </ArgumentsForm>
      </div>
      {outcome && !isSet && <Result {...outcome} nodeId={node.id} onGoOn={trial.goOn} />}
    </Stack>
  );
}
