import { Paper, Typography } from '@mantine/core';
import type { ReactNode } from 'react';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import type { Message, Shown } from '../../../../../src/contracts/chat-messages';
import { t } from '../../language';
import { asText } from '../../parts/argument-field';
import { Caption, Details, Hint, WarningText } from '../../parts/text';

export function Said({ message, isPartial }: { message: Message; isPartial: boolean }): ReactNode {
  const text = asText(message.content);
  if (message.role === 'assistant') return <Answer message={message} isPartial={isPartial} />;
  if (message.shown?.isFromApp) return <Caption ta="right">{t('From an App: {text}', { text })}</Caption>;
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
        <Details summary={isPartial && !text ? t('Reasoning…') : t('Reasoning')} c="dimmed">
          <Hint style={{ whiteSpace: 'pre-wrap' }}>{reasoning}</Hint>
        </Details>
      )}
      {text && (
        <Typography>
          {/* HTML stays text. Images are dropped, since an image's URL could leak the conversation. */}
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
      {note && <WarningText>{note}</WarningText>}
    </>
  );
}
