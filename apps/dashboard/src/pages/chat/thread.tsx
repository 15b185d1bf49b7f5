import { Button, Card, Group, Paper, ScrollArea, Stack, Text, Textarea, Typography } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import type { Message } from '../../../../../src/contracts/chat-messages';
import { byId, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { asText } from '../../parts/arguments-form';
import { openDialog } from '../../parts/dialogs';
import { isRecord } from '../../parts/json';
import { Empty } from '../../parts/loaded';
import { Notice } from '../../parts/tone';
import { PromptPicker } from '../node/library-tab';
import { ToolCard } from './tool-card';
import { useTurns } from './use-turns';

const NEAR_END_PX = 200;

export function Thread({ conversation }: { conversation: Schemas['Conversation'] }): ReactNode {
  const { messages, draft, error, isRunning, take, stop } = useTurns(conversation);
  const [text, setText] = useState('');
  const [appContext, setAppContext] = useState<string>();
  const viewport = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  const nodeId = conversation.nodeId ?? '';
  const { prompts = [] } =
    useQuery('get', '/api/mcp-servers/{id}/library', byId(nodeId), { enabled: Boolean(nodeId) }).data ?? {};
  const all = draft ? [...messages, draft] : messages;
  const turnStart = messages.findLastIndex(({ role }) => role === 'user');

  useEffect(() => {
    if (isFollowing.current) viewport.current?.scrollTo({ top: viewport.current.scrollHeight });
  }, [messages, draft]);

  function send(): void {
    if (!text.trim() || isRunning || !nodeId) return;
    isFollowing.current = true;
    take({ text, appContext }, () => [setText(''), setAppContext(undefined)]);
  }
  function onKeyDown(event: KeyboardEvent): void {
    // An Enter that ends typing in pinyin is not one that sends.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }
  const insertPrompt = (): void =>
    openDialog(t('Insert a prompt', '插入提示词'), (close) => (
      <Stack>
        <PromptPicker
          nodeId={nodeId}
          prompts={prompts}
          submit={t('Insert', '插入')}
          onGot={(items) => [
            setText((old) =>
              [
                old,
                ...items.map((item) =>
                  asText(item.text ?? (isRecord(item.resource) ? item.resource.text : '')),
                ),
              ]
                .filter(Boolean)
                .join('\n'),
            ),
            close(),
          ]}
        />
      </Stack>
    ));

  return (
    <Card padding="md">
      <ScrollArea
        h="max(16rem, 100dvh - 24rem)"
        scrollbars="y"
        viewportRef={viewport}
        viewportProps={{ tabIndex: 0, role: 'log', 'aria-label': t('Messages', '消息') }}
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
                  ? t(
                      'Ask what you would ask the speaker. The tools really run.',
                      '像对音箱说话一样提问即可。工具会被真实执行。',
                    )
                  : t('Choose a node for this conversation first.', '请先为这个对话选择节点。')
              }
            />
          )}
          {all.map((message, index) => (
            <Stack key={index} gap="xs" display={message.role === 'tool' ? 'none' : undefined}>
              <Said message={message} />
              {message.tool_calls?.map((call, place) => (
                <ToolCard
                  key={place}
                  conversation={conversation}
                  call={call}
                  answer={messages.slice(index).find(({ tool_call_id }) => tool_call_id === call.id)}
                  isPartial={message === draft}
                  isRunning={isRunning && index > turnStart}
                  onContext={setAppContext}
                />
              ))}
            </Stack>
          ))}
        </Stack>
      </ScrollArea>
      <Stack gap="xs" mt="sm">
        {error && <Notice tone="bad">{error}</Notice>}
        <Textarea
          aria-label={t('Message', '输入消息')}
          placeholder={t('Message', '输入消息')}
          autosize
          maxRows={8}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
        <Group gap="xs" justify="flex-end">
          {prompts.length > 0 && (
            <Button variant="subtle" mr="auto" onClick={insertPrompt}>
              {t('Insert a prompt', '插入提示词')}
            </Button>
          )}
          {!isRunning && messages.length > 0 && (
            <Button variant="default" onClick={() => take({})}>
              {t('Retry', '重试')}
            </Button>
          )}
          <Button disabled={!nodeId} onClick={isRunning ? stop : send}>
            {isRunning ? t('Stop', '停止') : t('Send', '发送')}
          </Button>
        </Group>
      </Stack>
    </Card>
  );
}

function Said({ message: { role, content, shown } }: { message: Message }): ReactNode {
  const text = asText(content);
  if (!text || role === 'tool') return null;
  if (isRecord(shown))
    return (
      <Text size="xs" c="dimmed" ta="right">
        {t('From an App: ', '来自 App：')}
        {text}
      </Text>
    );
  if (role === 'user')
    return (
      <Paper
        bg="var(--mantine-primary-color-light)"
        px="sm"
        py={6}
        ml="auto"
        maw="85%"
        style={{ whiteSpace: 'pre-wrap' }}
      >
        {text}
      </Paper>
    );
  // Markup stays text, and an image would tell its host what was said.
  return (
    <Typography>
      <Markdown
        remarkPlugins={[remarkGfm]}
        disallowedElements={['img']}
        components={{
          a: ({ href, children }) => (
            <a href={href} target="_blank" rel="noreferrer" style={{ textDecoration: 'underline' }}>
              {children}
            </a>
          ),
        }}
      >
        {text}
      </Markdown>
    </Typography>
  );
}
