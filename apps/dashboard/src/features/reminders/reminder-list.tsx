import { Badge, Box, Group, Stack, Text } from '@mantine/core';
import { AlarmClock, Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeRepeat } from '../../../../../src/contracts/schedule';
import { ALL, api, byId, KEEP_PREVIOUS, useQuery } from '../../api/client';
import { t } from '../../language';
import { AddButton, IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { InlineLink } from '../../parts/links';
import { EmptyCard, Loaded } from '../../parts/loaded';
import { LoadedRows } from '../../parts/loaded-rows';
import { usePaging } from '../../parts/pager';
import { Hint } from '../../parts/text';
import { dueTime } from '../../parts/time';
import { ReminderForm } from './reminder-form';
import type { Reminder } from './reminder-values';

/** The reminders and the calls for later of one node, or of all. */
export function ReminderList({ nodeId }: { nodeId?: string }): ReactNode {
  const paging = usePaging();
  const reminders = useQuery(
    'get',
    '/api/reminders',
    { params: { query: { nodeId, ...paging.query } } },
    KEEP_PREVIOUS,
  );
  const title = t('Add a reminder');
  const hint = t(
    'Nothing is set. A speaker with the Reminders service sets one when you say "remind me at seven".',
  );
  return (
    <Stack>
      <AddButton
        w="fit-content"
        onClick={() => openDialog(title, (close) => <NewReminder nodeId={nodeId} onSaved={close} />, 'md')}
      >
        {title}
      </AddButton>
      <LoadedRows
        query={reminders}
        paging={paging}
        empty={nodeId ? <Hint>{hint}</Hint> : <EmptyCard icon={AlarmClock} text={hint} />}
      >
        {(reminder) => <ReminderRow key={reminder.id} reminder={reminder} namesNode={!nodeId} />}
      </LoadedRows>
    </Stack>
  );
}

/** Someone who has one node is not asked which. */
const NewReminder = ({ nodeId, onSaved }: { nodeId?: string; onSaved: () => void }): ReactNode => (
  <Loaded query={useQuery('get', '/api/mcp-servers', { params: { query: { limit: 1 } } }, { gcTime: 0 })}>
    {({ items, total }) =>
      total ? (
        <ReminderForm
          stored={{ nodeId: nodeId ?? (total === 1 ? items[0]?.id : undefined) }}
          onSaved={onSaved}
        />
      ) : (
        <Hint>{t('A reminder belongs to a node. Add one first.')}</Hint>
      )
    }
  </Loaded>
);

/** The form follows the stored reminder, which moves on each time that it fires. */
function EditReminder({ opened, onSaved }: { opened: Reminder; onSaved: () => void }): ReactNode {
  const query = { nodeId: opened.nodeId, ...ALL };
  const latest = useQuery('get', '/api/reminders', { params: { query } }, { gcTime: 0 }).data?.items;
  return <ReminderForm stored={latest?.find(({ id }) => id === opened.id) ?? opened} onSaved={onSaved} />;
}

export function ReminderRow({ reminder, namesNode }: { reminder: Reminder; namesNode: boolean }): ReactNode {
  const { id, nodeId, nodeName, kind, text, at, repeat, timeZone } = reminder;
  const isCall = kind === 'call';
  const edit = (): void =>
    openDialog(t('Edit the reminder'), (close) => <EditReminder opened={reminder} onSaved={close} />, 'md');
  const cancel = (): void =>
    confirm(
      isCall ? t('Cancel this call for later?') : t('Cancel this reminder?'),
      repeat
        ? t('"{text}" is removed, with all its repeats.', { text })
        : t('"{text}" is removed.', { text }),
      t('Remove'),
      () => api.DELETE('/api/reminders/{id}', byId(id)),
    );
  return (
    <Group gap="xs" wrap="nowrap" role="group" aria-label={text}>
      <Box flex={1}>
        <Group gap={6}>
          <Text fw={600}>{text}</Text>
          {isCall && <Badge>{t('Call for later')}</Badge>}
        </Group>
        <Hint>
          <time dateTime={at}>{dueTime(at, timeZone)}</time>
          {namesNode && (
            <>
              {' · '}
              <InlineLink to={`/nodes/${nodeId}?tab=messages`}>{nodeName}</InlineLink>
            </>
          )}
        </Hint>
        {repeat && <Hint>{describeRepeat(repeat, t)}</Hint>}
      </Box>
      <Group gap={0} wrap="nowrap">
        {!isCall && <IconButton icon={Pencil} label={t('Edit {name}', { name: text })} onClick={edit} />}
        <IconButton icon={Trash2} label={t('Cancel {name}', { name: text })} onClick={cancel} />
      </Group>
    </Group>
  );
}
