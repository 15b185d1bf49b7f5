import { Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { Form } from '../../parts/form';
import { ShownOnce } from '../../parts/shown-once';
import { fullTime } from '../../parts/time';

export function NewLink({ user: { id, name, hasIdentity } }: { user: Schemas['User'] }): ReactNode {
  const [invitation, setInvitation] = useState<Schemas['Invitation']>();
  const form = useForm({ initialValues: {} });
  if (invitation) return <Invitation name={name} {...invitation} />;
  return (
    <Form
      form={form}
      submit={t('Make the link')}
      onSubmit={async () => setInvitation(await dataOf(api.POST('/api/users/{id}/invitation', byId(id))))}
    >
      <Text size="sm">
        {t.sentences(
          t('It replaces any earlier link. A password that they have works until the link is used.'),
          hasIdentity && t('Using it unlinks their identity at the provider.'),
        )}
      </Text>
    </Form>
  );
}

export const Invitation = ({ name, url, expiresAt }: { name: string } & Schemas['Invitation']): ReactNode => (
  <ShownOnce secret={url}>
    {t('Send this link to {name} alone. It is shown only now, and works once, until {time}.', {
      name,
      time: fullTime(expiresAt),
    })}
  </ShownOnce>
);
