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
      submit={t('Make the link', '生成链接')}
      onSubmit={async () => setInvitation(await dataOf(api.POST('/api/users/{id}/invitation', byId(id))))}
    >
      <Text size="sm">
        {t(
          'It replaces any earlier link. A password that they have works until the link is used.',
          '新链接会取代之前的链接。在使用链接之前，原有的密码仍然有效。',
        )}
        {hasIdentity &&
          t(
            ' Using it unlinks their identity at the provider.',
            '使用链接后，对方与身份提供方的关联会被解除。',
          )}
      </Text>
    </Form>
  );
}

export const Invitation = ({ name, url, expiresAt }: { name: string } & Schemas['Invitation']): ReactNode => (
  <ShownOnce secret={url}>
    {t(
      `Send this link to ${name} alone. It is shown only now, and works once, until ${fullTime(expiresAt)}.`,
      `请只把这个链接发给 ${name}。链接只显示这一次，只能使用一次，有效期至 ${fullTime(expiresAt)}。`,
    )}
  </ShownOnce>
);
