import { Button, Card, Group, ScrollArea, Stack, Textarea } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { ActionButton, busy } from '../../parts/actions';
import { asText } from '../../parts/argument-field';
import { openDialog } from '../../parts/dialogs';
import { isSendKey } from '../../parts/form';
import { isRecord } from '../../parts/json';
import { Empty } from '../../parts/loaded';
import { Hint } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { PromptPicker } from '../tools/library-tab';
import { Said } from './said';
import { ToolCard } from './tool-card';
import { useTurns } from './use-turns';

const NEAR_END_PX = 200;

/** While `isChanging`, the page shows a choice of tools that the gateway has not taken yet, so nothing is sent. */
export function Thread({
  conversation,
  isChanging,
}: {
  conversation: Schemas['Conversation'];
  isChanging: boolean;
}): ReactNode {
  const [text, setText] = useState('');
  const [appContext, setAppContext] = useState<string>();
  const turns = useTurns(conversation, (sent) => {
    setText((typed) => (typed.startsWith(sent) ? typed.slice(sent.length) : typed));
    setAppContext(undefined);
  });
  const { messages, draft, error, isRunning, isUnsent } = turns;
  const isWaiting = turns.isSending || isChanging;
  const viewport = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  const nodeId = conversation.nodeId ?? '';
  const { prompts = [] } =
    useQuery('get', '/api/mcp-servers/{id}/library', byId(nodeId), { enabled: Boolean(nodeId) }).data ?? {};
  const all = draft ? [...messages, draft] : messages;
  const [firstNew] = useState(messages.length);

  useEffect(() => {
    if (isFollowing.current) viewport.current?.scrollTo({ top: viewport.current.scrollHeight });
  }, [messages, draft]);

  function send(): void {
    if (!text.trim() || isWaiting || isRunning || !nodeId) return;
    isFollowing.current = true;
    turns.send({ text, appContext });
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event)) return;
    event.preventDefault();
    send();
  }
  function append(items: Schemas['CallResult']['content']): void {
    const texts = items.map((item) =>
      asText(item.text ?? (isRecord(item.resource) ? item.resource.text : '')),
    );
    setText((typed) => [typed, ...texts].filter(Boolean).join('\n'));
  }
  const insertPrompt = (): void =>
    openDialog(t('Insert a prompt'), (close) => (
      <Stack>
        <PromptPicker
          nodeId={nodeId}
          prompts={prompts}
          submit={t('Insert')}
          onGot={(items) => [append(items), close()]}
        />
      </Stack>
    ));

  return (
    <Card padding="md">
      <ScrollArea
        h="max(16rem, 100dvh - 24rem)"
        scrollbars="y"
        viewportRef={viewport}
        viewportProps={{ tabIndex: 0, role: 'log', 'aria-label': t('Messages') }}
        onScrollPositionChange={({ y }) =>
          (isFollowing.current =
            y + (viewport.current?.clientHeight ?? 0) > (viewport.current?.scrollHeight ?? 0) - NEAR_END_PX)
        }
      >
        <Stack gap="sm" p={2}>
          {all.length === 0 && (
            <Empty
              icon={MessagesSquare}
              text={
                nodeId
                  ? t('Ask what you would ask the speaker. The tools really run.')
                  : t('Choose a node for this conversation first.')
              }
            />
          )}
          {all.map(
            (message, index) =>
              message.role !== 'tool' && (
                <Stack key={index} gap="xs">
                  <Said message={message} isPartial={message === draft} />
                  {message.tool_calls?.map((call, place, calls) => (
                    <ToolCard
                      key={place}
                      conversation={conversation}
                      call={call}
                      answer={messages
                        .slice(index + 1, index + 1 + calls.length)
                        .find(({ tool_call_id }) => tool_call_id === call.id)}
                      isPartial={message === draft}
                      isOld={index < firstNew}
                      onContext={setAppContext}
                    />
                  ))}
                </Stack>
              ),
          )}
          {isRunning && !draft && <Hint>{t('Answering…')}</Hint>}
        </Stack>
      </ScrollArea>
      <Stack gap="xs" mt="sm">
        {error && <Notice tone="bad">{error}</Notice>}
        <Textarea
          aria-label={t('Message')}
          placeholder={t('Message')}
          maxRows={8}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
        <Group gap="xs" justify="flex-end">
          {prompts.length > 0 && (
            <Button variant="subtle" mr="auto" onClick={insertPrompt}>
              {t('Insert a prompt')}
            </Button>
          )}
          {!isWaiting && !isRunning && (isUnsent ? text.trim() !== '' : messages.length > 0) && (
            <Button variant="default" onClick={isUnsent ? send : () => turns.send({})}>
              {t('Retry')}
            </Button>
          )}
          {isRunning ? (
            <ActionButton action={() => api.POST('/api/conversations/{id}/stop', byId(conversation.id))}>
              {t('Stop')}
            </ActionButton>
          ) : (
            <Button disabled={!nodeId} {...busy(isWaiting)} onClick={send}>
              {t('Send')}
            </Button>
          )}
        </Group>
      </Stack>
    </Card>
  );
}
