import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../../api/client';
import { explainFault } from '../../api/explain';
import { t } from '../../language';
import { SmallActionButton } from '../../parts/actions';
import { InlineLink } from '../../parts/links';
import { Caption, Hint } from '../../parts/text';
import { fullTime } from '../../parts/time';
import { Chip, type Tone } from '../../parts/tone';

type Message = Schemas['Message'];
type Delivery = Message['deliveries'][number];

const kinds = (): Record<Message['kind'], string> => ({
  alert: t('Alert'),
  approval: t('Approval'),
  reminder: t('Reminder'),
  message: t('kind::Message'),
  announcement: t('Announcement'),
  outcome: t('Outcome of a call'),
  link: t('Link from a service'),
});

const statuses = (): Record<Delivery['status'], [Tone, string]> => ({
  waiting: ['warn', t('message::Waiting')],
  sent: ['good', t('Sent')],
  failed: ['bad', t('Failed')],
  dropped: ['off', t('Dropped')],
});

const lines = (): Record<NonNullable<Message['line']>, [Tone, string]> => ({
  waiting: ['warn', t('Waits for the speaker')],
  told: ['good', t('Told to the speaker')],
  dismissed: ['off', t('Dismissed')],
  replaced: ['off', t('Replaced by a newer one')],
});

export function MessageRow({ message, speakingIds }: { message: Message; speakingIds: string[] }): ReactNode {
  const { id, at, kind, nodeId, nodeName, text, line, deliveries } = message;
  return (
    <Stack gap={6}>
      <Caption>
        {kinds()[kind]} ·{' '}
        {nodeId && (
          <>
            <InlineLink to={`/nodes/${nodeId}?tab=messages`}>{nodeName}</InlineLink> ·{' '}
          </>
        )}
        {fullTime(at)}
      </Caption>
      <Text style={{ whiteSpace: 'pre-line' }}>{text}</Text>
      {deliveries.length === 0 && <Hint>{t('It went to no channel.')}</Hint>}
      {deliveries.map((delivery, index) => (
        <DeliveryLine
          key={index}
          delivery={delivery}
          speaks={speakingIds.includes(delivery.channelId ?? '')}
        />
      ))}
      {line && (
        <Group gap="xs">
          <Chip tone={lines()[line][0]}>{lines()[line][1]}</Chip>
          {line === 'waiting' && (
            <SmallActionButton action={() => api.POST('/api/messages/dismiss', { body: { ids: [id] } })}>
              {t('message::Dismiss')}
            </SmallActionButton>
          )}
        </Group>
      )}
    </Stack>
  );
}

function DeliveryLine({ delivery, speaks }: { delivery: Delivery; speaks: boolean }): ReactNode {
  const { channelName, status, attempts, error } = delivery;
  const [tone, label] = statuses()[status];
  const details =
    status === 'sent'
      ? speaks && t('It may not have been heard.')
      : error &&
        t.sentences(
          status !== 'dropped' &&
            attempts > 0 &&
            t('Tried {count, plural, one {once} other {# times}}.', { count: attempts }),
          explainFault(error),
        );
  return (
    <Group gap="xs" style={{ rowGap: 2 }} role="group" aria-label={channelName}>
      <Chip tone={tone}>{label}</Chip>
      <Text size="sm">{channelName}</Text>
      {details && <Hint>{details}</Hint>}
    </Group>
  );
}
