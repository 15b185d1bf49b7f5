import { Paper, Text, Typography } from '@mantine/core';
import type { ReactNode } from 'react';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import type { Message, Shown } from '../../../../../src/contracts/chat-messages';
import { t } from '../../language';
import { asText } from '../../parts/arguments-form';

export function Said({ message, isPartial }: { message: Message; isPartial: boolean }): ReactNode {
  const text = asText(message.content);
  if (message.role === 'assistant') return <Answer message={message} isPartial={isPartial} />;
  if (message.shown?.isFromApp)
    return (
      <Text size="xs" c="dimmed" ta="right">
        {t('From an App: {text}', { text })}
      </Text>
    );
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
}

const whyCut = (cause: NonNullable<Shown['cutBy']>): string =>
  ({
    length: t('The answer was cut at the token limit.'),
    content_filter: t("The provider's content filter cut the answer."),
    stop: t('You stopped this answer.'),
    failure: t('This answer broke off.'),
  })[cause];

function Answer({ message, isPartial }: { message: Message; isPartial: boolean }): ReactNode {
  const text = asText(message.content) || asText(message.refusal);
  const reasoning = asText(message.reasoning_content ?? message.reasoning);
  const isEmpty = !isPartial && !text.trim() && !message.tool_calls?.length;
  const note = message.shown?.cutBy
    ? whyCut(message.shown.cutBy)
    : isEmpty && t('The model gave an empty answer.');
  return (
    <>
      {reasoning && (
        <details>
          <Text component="summary" size="sm" c="dimmed">
            {isPartial && !text ? t('Reasoning…') : t('Reasoning')}
          </Text>
          <Text size="sm" c="dimmed" style={{ whiteSpace: 'pre-wrap' }}>
            {reasoning}
          </Text>
        </details>
      )}
      {text && (
        <Typography>
          {/* Markup stays text, and an image would tell its host what was said. */}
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
      )}
      {note && (
        <Text size="sm" c="var(--warn)">
          {note}
        </Text>
      )}
    </>
  );
}
