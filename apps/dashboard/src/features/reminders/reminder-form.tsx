import { Select, Text, TextInput } from '@mantine/core';
import type { GetInputPropsReturnType } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { useNode } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { Picker } from '../../parts/picker';
import { dueTime } from '../../parts/time';
import { Notice } from '../../parts/tone';
import { ZoneOffer } from '../../parts/zone-offer';
import { useChannels } from '../channels/channels';
import { bodyOf, type Reminder, repeatChoices, valuesOf } from './reminder-values';

/** Edits a reminder, or adds one if `stored` has no id. Without a node there, it asks for one. */
export function ReminderForm({
  stored,
  onSaved,
}: {
  stored: Partial<Reminder>;
  onSaved: () => void;
}): ReactNode {
  const { form, isUnsaved, patch } = useEditForm({
    stored,
    toValues: valuesOf,
    toBody: (values) => bodyOf(values, stored),
    linked: ['at', 'repeat'],
    validate: { nodeId: required, text: required, at: required },
  });
  const node = useNode(form.values.nodeId ?? '').data;
  const { id } = stored;

  async function save(values: typeof form.values): Promise<void> {
    const { at, timeZone } = (await (id
      ? patch((body) => dataOf(api.PATCH('/api/reminders/{id}', { ...byId(id), body })))
      : dataOf(
          api.POST('/api/reminders', { body: { nodeId: values.nodeId, ...bodyOf(values, stored) } }),
        ))) as Reminder;
    notifications.show({ message: t('It is set for {time}.', { time: dueTime(at, timeZone) }) });
    onSaved();
  }

  return (
    <Form form={form} isUnsaved={isUnsaved} onSubmit={save}>
      {!stored.nodeId && (
        <Picker route="/api/mcp-servers" label={t('Node')} {...form.getInputProps('nodeId')} />
      )}
      <TextInput
        label={t('What to remind of')}
        maxLength={500}
        data-autofocus
        {...form.getInputProps('text')}
      />
      <WhenFields node={node} stored={stored} inputOf={form.getInputProps} />
    </Form>
  );
}

interface WhenProps {
  node?: Schemas['Node'];
  stored: Partial<Reminder>;
  inputOf: (field: 'at' | 'repeat') => GetInputPropsReturnType;
}

/** The time and the repeat of a reminder or a call for later, and where its message will go. */
export function WhenFields({ node, stored, inputOf }: WhenProps): ReactNode {
  const isOwn = useUser().id === node?.ownerId;
  const ownZone = useQuery('get', '/api/settings').data?.timeZone;
  const zone = stored.timeZone ?? (isOwn && ownZone);
  return (
    <>
      <TextInput
        type="datetime-local"
        label={t('When')}
        description={
          zone ? t('In the time zone {zone}.', { zone }) : t("In the time zone of the node's owner.")
        }
        max="9998-12-31T23:59"
        {...inputOf('at')}
      />
      {isOwn && !stored.id && <ZoneOffer />}
      <Select label={t('Repeat')} data={repeatChoices(stored.repeat)} {...inputOf('repeat')} />
      {node && <Arrival node={node} isCall={stored.kind === 'call'} />}
    </>
  );
}

function Arrival({
  node: { ownerId, channelIds },
  isCall,
}: {
  node: Schemas['Node'];
  isCall: boolean;
}): ReactNode {
  const channels = useChannels(ownerId).data?.items.filter(({ id }) => channelIds.includes(id));
  if (channelIds.length === 0)
    return (
      <Notice tone="warn">
        {isCall
          ? t('This node has no channel, so the result is only told when the speaker next uses a tool.')
          : t(
              'This node has no channel, so nothing will ring. Once it is due, the reminder is only told when the speaker next uses a tool.',
            )}
      </Notice>
    );
  if (!channels) return null;
  const failing = channels.filter(({ undelivered }) => undelivered).map(({ name }) => name);
  return (
    <Text size="sm">
      {t.sentences(
        t('It will go to {names}.', { names: t.list(channels.map(({ name }) => name)) }),
        failing.length > 0 && t('Sending to {names} is failing at present.', { names: t.list(failing) }),
      )}
    </Text>
  );
}
