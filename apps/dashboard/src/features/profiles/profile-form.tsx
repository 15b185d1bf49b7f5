import { Checkbox, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';

type Profile = Schemas['Profile'];

const NEW_PROFILE: Partial<Profile> = {};

/** Edits the given profile, or adds one: empty, or with the bindings of a node. */
export function ProfileForm({
  profile,
  from,
  onSaved,
}: {
  profile?: Profile;
  from?: Schemas['Node'];
  onSaved: (profile: Profile) => void;
}): ReactNode {
  const { form, patch } = useEditForm({
    stored: profile ?? NEW_PROFILE,
    toValues: ({ name = '', description = '', isDefault = false }) => ({ name, description, isDefault }),
    validate: { name: required },
  });
  async function save(values: typeof form.values): Promise<void> {
    const saved = profile
      ? await patch((body) => dataOf(api.PATCH('/api/profiles/{id}', { ...byId(profile.id), body })))
      : await dataOf(api.POST('/api/profiles', { body: { ...values, fromNodeId: from?.id } }));
    onSaved(saved as Profile);
  }
  return (
    <Form form={form} onSubmit={save}>
      {from && (
        <Text size="sm">
          {t(
            'The services of {name} move into the profile, with their choices and rules, and it follows the profile. Its agent notices nothing.',
            { name: from.name },
          )}
        </Text>
      )}
      <TextInput label={t('Name')} maxLength={100} data-autofocus {...form.getInputProps('name')} />
      <TextInput label={t('Description')} maxLength={2000} {...form.getInputProps('description')} />
      <Checkbox
        label={t('New nodes follow it, unless they name another')}
        {...form.getInputProps('isDefault', { type: 'checkbox' })}
      />
    </Form>
  );
}
