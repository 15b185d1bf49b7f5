import { Card, Group, Stack, Text } from '@mantine/core';
import { parse } from 'jsonc-parser';
import type { ReactNode } from 'react';
import type { Message, ToolCall } from '../../../../../src/contracts/chat-messages';
import { type Schemas, useQuery } from '../../api/client';
import { AppView } from '../../app-host/app-view';
import { t } from '../../language';
import { CallResult } from '../../parts/call-result';
import { isRecord, Json } from '../../parts/json';
import { Chip } from '../../parts/tone';

interface ToolCardProps {
  conversation: Schemas['Conversation'];
  call: ToolCall;
  answer?: Message;
  isPartial: boolean;
  isRunning: boolean;
  onContext: (text: string) => void;
}

export function ToolCard({
  conversation: { nodeId, asSpeaker, offServiceIds },
  call,
  answer,
  isPartial,
  isRunning,
  onContext,
}: ToolCardProps): ReactNode {
  const { name = '', arguments: written = '' } = call.function ?? {};
  const { origins } =
    useQuery(
      'get',
      '/api/mcp-servers/{id}/tools',
      { params: { path: { id: nodeId ?? '' }, query: { format: 'openai' } } },
      { enabled: Boolean(nodeId) },
    ).data ?? {};
  const app = origins?.find(
    (origin) =>
      origin.name === name &&
      origin.appUri &&
      !origin.leftOut &&
      !asSpeaker &&
      !offServiceIds.includes(origin.serviceId),
  );
  const { result, ms } = (answer?.shown ?? {}) as { result?: Schemas['CallResult']; ms?: number };
  // This parser gives what there is so far of JSON that is still being written.
  const input: unknown = typeof written === 'string' ? parse(written) : written;
  const waiting = isRunning ? t('Running…', '运行中…') : t('Stopped', '已停止');

  return (
    <Card padding="sm" role="group" aria-label={name}>
      <Stack gap="xs">
        <Group gap="xs">
          <Chip tone={!result ? 'off' : result.isError ? 'bad' : 'good'}>
            {!result ? waiting : result.isError ? t('Failed', '失败') : t('Succeeded', '成功')}
          </Chip>
          <Text size="sm" ff="monospace" fw={600}>
            {name}
          </Text>
          {result && (
            <Text size="xs" c="dimmed">
              {ms} ms
            </Text>
          )}
        </Group>
        {written && written !== '{}' && <Json value={written} />}
        {app && nodeId && (
          <AppView
            nodeId={nodeId}
            app={app}
            input={isRecord(input) ? input : {}}
            isPartial={isPartial}
            isCancelled={!result && !isRunning}
            result={result}
            onContext={onContext}
          />
        )}
        {result && (!app || result.isError) && <CallResult result={result} />}
      </Stack>
    </Card>
  );
}
