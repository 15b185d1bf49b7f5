import { Group, NumberInput, Select, SimpleGrid, Switch } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { languages, LANGUAGES } from '../../../../../src/contracts/language';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { TimeZoneSelect } from '../../parts/time-zone-select';

export const saySaved = (): unknown => notifications.show({ message: t('Saved.') });

export function GeneralSection(): ReactNode {
  const settings = useQuery('get', '/api/settings');
  return (
    <Section
      title={t('General')}
      manual="settings.md"
      hint={useUser().hasSeveralUsers && t('The language and the time zone are for your own nodes.')}
    >
      <Loaded query={settings}>{(stored) => <GeneralForm stored={stored} />}</Loaded>
    </Section>
  );
}

function GeneralForm({ stored }: { stored: Schemas['Settings'] }): ReactNode {
  const { isAdmin, hasSeveralUsers } = useUser();
  const { form, isUnsaved, patch } = useEditForm({
    stored,
    toValues: (settings) => settings,
  });
  return (
    <Form
      form={form}
      isUnsaved={isUnsaved}
      onSubmit={() => patch((body) => dataOf(api.PATCH('/api/settings', { body }))).then(saySaved)}
    >
      <Group align="flex-end">
        <Select
          flex="1 1 14rem"
          label={t('Language of the speaker')}
          description={t('For what Switchboard itself tells the model.')}
          data={LANGUAGES.map((value) => ({ value, label: languages[value].name }))}
          {...form.getInputProps('language')}
        />
        {isAdmin && (
          <NumberInput
            flex="1 1 14rem"
            label={t('Token budget')}
            description={t('The most that a list of tools should take.')}
            min={100}
            allowDecimal={false}
            {...form.getInputProps('tokenBudget')}
          />
        )}
        <TimeZoneSelect
          flex="1 1 14rem"
          placeholder={t("The server's own")}
          {...form.getInputProps('timeZone')}
        />
      </Group>
      {isAdmin && hasSeveralUsers && (
        <Switch
          label={t('Members may use the chat provider')}
          description={t('Their chats go through your key, with any model that it offers.')}
          {...form.getInputProps('membersMayChat', { type: 'checkbox' })}
        />
      )}
      {isAdmin && <LogFields form={form} />}
    </Form>
  );
}

const LogFields = ({ form }: { form: UseFormReturnType<Schemas['Settings']> }): ReactNode => (
  <>
    <Switch
      label={t('Store arguments and results in the call log')}
      description={t('They hold what people said at home. Turning this off erases those that are stored.')}
      {...form.getInputProps('storeBodies', { type: 'checkbox' })}
    />
    <SimpleGrid cols={2} style={{ alignItems: 'end' }}>
      {(
        [
          ['retentionDays', 1, t('Days to keep calls')],
          ['retentionCalls', 100, t('Maximum calls to keep')],
          ['auditDays', 1, t('Days to keep the audit log')],
          ['auditEntries', 100, t('Maximum entries to keep in it')],
        ] as const
      ).map(([field, min, label]) => (
        <NumberInput key={field} {...{ label, min }} allowDecimal={false} {...form.getInputProps(field)} />
      ))}
    </SimpleGrid>
  </>
);
