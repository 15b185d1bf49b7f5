import { Card, Group, Stack, Text } from '@mantine/core';
import { parse } from 'jsonc-parser';
import type { ReactNode } from 'react';
import type { Message, ToolCall } from '../../../../../src/contracts/chat-messages';
import { callIn } from '../../../../../src/contracts/use-tool';
import type { Schemas } from '../../api/client';
import { questionIn } from '../../api/held';
import { useToolset } from '../../api/node-queries';
import { AppView } from '../../app-host/app-view';
import { t } from '../../language';
import { CallResult } from '../../parts/call-result';
import { isRecord, Json } from '../../parts/json';
import { Caption, ToolName } from '../../parts/text';
import { Chip, type Tone } from '../../parts/tone';

interface ToolCardProps {
  conversation: Schemas['Conversation'];
  call: ToolCall;
  answer?: Message;
  isPartial: boolean;
  /** Whether it was there when the conversation was opened. */
  isOld: boolean;
  onContext: (text: string) => void;
}

function stateOf(answer?: Message): [tone: Tone, label: string, note?: string] {
  if (!answer) return ['off', t('Running…')];
  const { result, callState } = answer.shown ?? {};
  const mayHaveRun = t('The tool may have run.');
  if (callState === 'lost')
    return ['warn', t('No result'), t.sentences(t('Switchboard stopped during this call.'), mayHaveRun)];
  if (result && questionIn(result as Schemas['CallResult'])) return ['warn', t('The service asks')];
  if (callState === 'held') return ['warn', t('Held by a rule')];
  if (callState === 'ticket') return ['off', t('Got a ticket')];
  if (callState === 'stopped' || !result) return ['off', t('Stopped'), mayHaveRun];
  return result.isError ? ['bad', t('Failed')] : ['good', t('Succeeded')];
}

export function ToolCard({
  conversation: { nodeId, asSpeaker, offServiceIds },
  call,
  answer,
  isPartial,
  isOld,
  onContext,
}: ToolCardProps): ReactNode {
  const { name: called = '', arguments: written = '' } = call.function ?? {};
  const { origins } = useToolset(nodeId ?? '', 'openai').data ?? {};
  // This parser gives what there is so far of JSON that is still being written.
  const parsed: unknown = typeof written === 'string' ? parse(written) : written;
  const given = { name: called, arguments: isRecord(parsed) ? parsed : {} };
  const isRedirect = called.endsWith('use_tool') && !origins?.some((origin) => origin.name === called);
  const { name, arguments: input } = (isRedirect && callIn(given.arguments)) || given;
  const app = origins?.find(
    (origin) =>
      origin.name === name &&
      origin.appUri &&
      !origin.leftOut &&
      !asSpeaker &&
      answer?.shown?.callState !== 'held' &&
      !offServiceIds.includes(origin.serviceId),
  );
  const { ms, callState } = answer?.shown ?? {};
  const result =
    callState === 'stopped' ? undefined : (answer?.shown?.result as Schemas['CallResult'] | undefined);
  const [tone, label, note] = stateOf(answer);

  return (
    <Card padding="sm" role="group" aria-label={name}>
      <Stack gap="xs">
        <Group gap="xs">
          <Chip tone={tone}>{label}</Chip>
          <ToolName>{name}</ToolName>
          {result && <Caption>{ms} ms</Caption>}
        </Group>
        {written && written !== '{}' && <Json value={written} />}
        {note && <Text size="sm">{note}</Text>}
        {app && nodeId && (
          <AppView
            nodeId={nodeId}
            app={app}
            input={input}
            isPartial={isPartial}
            format="openai"
            isOld={isOld}
            isCancelled={answer && !result}
            result={result}
            onContext={onContext}
          />
        )}
        {result && (!app || result.isError) && <CallResult result={result} />}
      </Stack>
    </Card>
  );
}
