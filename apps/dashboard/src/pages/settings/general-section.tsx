import { Group, NumberInput, Select, SimpleGrid, Switch } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { TimeZoneSelect } from '../../parts/time-zone-select';

export const saySaved = (): unknown => notifications.show({ message: t('Saved.', '已保存。') });

export function GeneralSection(): ReactNode {
  const settings = useQuery('get', '/api/settings');
  return (
    <Section
      title={t('General', '常规')}
      manual="settings.md"
      hint={
        useUser().hasSeveralUsers &&
        t('The language and the time zone are for your own nodes.', '语言和时区只用于你自己的节点。')
      }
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
    toBody: (values) => values,
  });
  return (
    <Form
      form={form}
      submit={t('Save', '保存')}
      isUnsaved={isUnsaved}
      onSubmit={() => patch((body) => dataOf(api.PATCH('/api/settings', { body }))).then(saySaved)}
    >
      <Group align="flex-end">
        <Select
          flex="1 1 14rem"
          label={t('Language of the speaker', '音箱的语言')}
          description={t(
            'For what Switchboard itself tells the model.',
            'Switchboard 对模型说话时使用的语言。',
          )}
          allowDeselect={false}
          data={[
            { value: 'en', label: 'English' },
            { value: 'zh', label: '简体中文' },
          ]}
          {...form.getInputProps('language')}
        />
        {isAdmin && (
          <NumberInput
            flex="1 1 14rem"
            label={t('Token budget', 'token 预算')}
            description={t('The most that a list of tools should take.', '一份工具列表最多应占用的数量。')}
            min={100}
            hideControls
            allowDecimal={false}
            {...form.getInputProps('tokenBudget')}
          />
        )}
        <TimeZoneSelect
          flex="1 1 14rem"
          placeholder={t("The server's own", '跟随服务器')}
          {...form.getInputProps('timeZone')}
        />
      </Group>
      {isAdmin && hasSeveralUsers && (
        <Switch
          label={t('Members may use the chat provider', '成员可以使用模型服务商')}
          description={t(
            'Their chats go through your key, with any model that it offers.',
            '成员的对话会使用你的密钥，可选用它提供的任何模型。',
          )}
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
      label={t('Store arguments and results in the call log', '在调用记录中保存参数和结果')}
      description={t(
        'They hold what people said at home. Turning this off erases those that are stored.',
        '其中包含人们在家里说的话。关闭后会清除已保存的内容。',
      )}
      {...form.getInputProps('storeBodies', { type: 'checkbox' })}
    />
    <SimpleGrid cols={2} style={{ alignItems: 'end' }}>
      {(
        [
          ['retentionDays', 1, t('Days to keep calls', '调用记录保留天数')],
          ['retentionCalls', 100, t('Maximum calls to keep', '最多保留的调用数')],
          ['auditDays', 1, t('Days to keep the audit log', '审计日志保留天数')],
          ['auditEntries', 100, t('Maximum entries to keep in it', '审计日志最多保留的条数')],
        ] as const
      ).map(([field, min, label]) => (
        <NumberInput
          key={field}
          {...{ label, min }}
          hideControls
          allowDecimal={false}
          thousandSeparator=","
          {...form.getInputProps(field)}
        />
      ))}
    </SimpleGrid>
  </>
);
