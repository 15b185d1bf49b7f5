import { Group } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Held } from '../../../../../src/contracts/rules';
import type { Schemas } from '../../api/client';
import { heldIn } from '../../api/held';
import type { Origin } from '../../api/node-queries';
import type { AppOrigin } from '../../app-host/app-props';
import { AppView } from '../../app-host/app-view';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { SmallButton } from '../../parts/buttons';
import { CallResult } from '../../parts/call-result';
import { Json } from '../../parts/json';
import { ActingRule } from '../../parts/rule-sentences';
import { Hint, Titled } from '../../parts/text';
import { Chip, type Tone } from '../../parts/tone';
import { shortenAnswer } from './select-editor';

export interface Outcome {
  tool: string;
  args: Record<string, unknown>;
  at: number;
  result: Schemas['CallResult'];
  ms: number;
  /** As the service gave it, and not as an endpoint gets it. */
  isWhole: boolean;
}

interface ResultProps extends Outcome {
  nodeId: string;
  app?: AppOrigin;
  /** Set where fields can be selected from the result. */
  origin?: Origin;
  /** Takes a held call's ticket to the built-in tool that it is for. */
  onGoOn: (held: Held) => Promise<void>;
}

function stateOf(result: Schemas['CallResult']): [Tone, string] {
  if (heldIn(result)) return ['warn', t('Held by a rule')];
  if (result.isError) return ['bad', t('Failed')];
  // A reply for an endpoint has no field for a ticket, so look for one at the end of its text.
  const hasTicket = /_call .{1,40} ticket \w+$/.test(String(result.content.at(-1)?.text));
  return hasTicket ? ['off', t('Got a ticket')] : ['good', t('Succeeded')];
}

export function Result({ tool, args, result, ms, nodeId, app, origin, onGoOn }: ResultProps): ReactNode {
  const [context, setContext] = useState<string>();
  const [tone, label] = stateOf(result);
  const held = heldIn(result);
  return (
    <>
      <Group gap="xs" role="status">
        <Chip tone={tone}>{label}</Chip>
        <Hint>
          {tool} · {ms} ms
        </Hint>
        {origin && !result.isError && (
          <SmallButton ml="auto" onClick={() => shortenAnswer(nodeId, origin, result)}>
            {t('Shorten the answer')}
          </SmallButton>
        )}
      </Group>
      {app && !held && (
        <AppView nodeId={nodeId} app={app} input={args} result={result} onContext={setContext} />
      )}
      {context && (
        <Titled title={t('The App would tell the model')}>
          <Json value={context} />
        </Titled>
      )}
      <CallResult result={result} />
      {held && (
        <ActionButton variant="default" w="fit-content" action={() => onGoOn(held)}>
          {held.verdict === 'confirm' ? t('Confirm it') : t('See how it ends')}
        </ActionButton>
      )}
    </>
  );
}

export function Ruling({ ruling }: { ruling: Schemas['Ruling'] }): ReactNode {
  const verdicts: Record<typeof ruling.verdict, [Tone, string]> = {
    allow: ['good', t('It would run')],
    confirm: ['warn', t('The user would be asked first')],
    approve: ['warn', t('It would wait for approval')],
    refuse: ['bad', t('It would be refused')],
  };
  const [tone, label] = verdicts[ruling.verdict];
  return (
    <>
      <Group gap="xs" role="status">
        <Chip tone={tone}>{label}</Chip>
        <Hint>{t('Nothing was run.')}</Hint>
      </Group>
      {ruling.reason && <Json value={ruling.reason} />}
      <ActingRule rule={ruling.rule} />
      {ruling.arguments && (
        <Titled title={t('The arguments, with what is filled in')}>
          <Json value={ruling.arguments} />
        </Titled>
      )}
    </>
  );
}
