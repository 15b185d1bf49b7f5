import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { t } from '../../language';
import { ArgumentsForm } from '../../parts/arguments-form';
import { SubmitButton } from '../../parts/form';
import { Hint } from '../../parts/text';
import { Result, Ruling } from '../tools/test-result';
import { useTrial } from '../tools/use-trial';

export function RoutineTrial({ nodeId, tool }: { nodeId: string; tool: Schemas['Tool'] }): ReactNode {
  const { outcome, ruling, ...trial } = useTrial(nodeId);
  return (
    <Stack>
      <div onSubmitCapture={trial.clear}>
        <ArgumentsForm
          isPlain
          schema={tool.inputSchema}
          submit={t('Run')}
          actions={<SubmitButton name="check">{t('Try without running')}</SubmitButton>}
          onEdit={trial.dropRuling}
          onSubmit={(args, button) => trial.submit(tool.name, args, button)}
        >
          <Hint>{t('"Run" really runs its steps, under the rules of this node.')}</Hint>
        </ArgumentsForm>
      </div>
      {ruling && <Ruling ruling={ruling} />}
      {outcome && <Result {...outcome} nodeId={nodeId} onGoOn={trial.goOn} />}
    </Stack>
  );
}
