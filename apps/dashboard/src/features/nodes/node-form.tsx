import { Group, NumberInput, Select, Textarea, TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { languages, LANGUAGES } from '../../../../../src/contracts/language';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { useProfiles } from '../../api/node-queries';
import { patchNode } from '../../api/patch';
import { mayUse, useUser } from '../../api/user';
import { t } from '../../language';
import { CertificateField } from '../../parts/certificate';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { pairs, toRecord } from '../../parts/pairs';
import { SecretInput, type SecretInputProps } from '../../parts/secret-input';
import { Details } from '../../parts/text';

type Node = Schemas['Node'];

export const NodeFields = ({
  name,
  address,
}: {
  name: TextInputProps;
  address: Omit<SecretInputProps, 'label'>;
}): ReactNode => (
  <>
    <TextInput label={t('Name')} maxLength={100} data-autofocus {...name} />
    <SecretInput
      label={t('Endpoint address')}
      description={t(
        'In the Xiaozhi console, open your agent, choose "Configure role", and copy the address under "MCP endpoint".',
      )}
      placeholder="wss://api.xiaozhi.me/mcp/?token=…"
      {...address}
    />
  </>
);

interface NodeValues extends Record<'name' | 'address' | 'description' | 'trustedCertificate', string> {
  dialect: Node['dialect'] | 'auto';
  listing: Node['listing'];
  language: Node['language'];
  maxReplyBytes: number;
  /** Undefined for a new node that is to get the default one. */
  profileId?: string | null;
  /** One on each line. */
  variables: string;
  /** In seconds. It has the API's name, so that the gateway's refusal shows at this field. */
  deadlineMs: number;
}

const toValues = (node: Partial<Node>): NodeValues => ({
  name: node.name ?? '',
  address: node.address ?? '',
  description: node.description ?? '',
  trustedCertificate: node.trustedCertificate ?? '',
  dialect: (!node.isDialectDetected && node.dialect) || 'auto',
  listing: node.listing ?? 'fit',
  language: node.language ?? null,
  profileId: node.profileId,
  variables: Object.entries(node.variables ?? {})
    .map(([name, value]) => `${name} = ${value}`)
    .join('\n'),
  maxReplyBytes: node.maxReplyBytes ?? 8192,
  deadlineMs: (node.deadlineMs ?? 25_000) / 1000,
});

const toBody = (values: NodeValues): Schemas['NewNode'] => ({
  ...values,
  trustedCertificate: values.trustedCertificate.trim() || null,
  dialect: values.dialect === 'auto' ? null : values.dialect,
  variables: toRecord(values.variables),
  deadlineMs: Math.round(values.deadlineMs * 1000),
});

const NEW_NODE: Partial<Node> = {};

/** Edits the given node, or adds one. */
export function NodeForm({ node, onSaved }: { node?: Node; onSaved: (node: Node) => void }): ReactNode {
  const stored: Partial<Node> =
    useQuery('get', '/api/mcp-servers/{id}', byId(node?.id ?? ''), { enabled: Boolean(node), gcTime: 0 })
      .data ??
    node ??
    NEW_NODE;
  const { form, patch, isUnsaved } = useEditForm({
    stored,
    toValues,
    toBody,
    validate: {
      name: required,
      variables: pairs,
      deadlineMs: (seconds) => (seconds > 0 && seconds <= 3600 ? null : t('This must be from 1 to 3,600.')),
    },
  });
  const { asOwner, labelOf } = useUser();
  const owner = node ?? asOwner;
  const profiles = useProfiles().filter((each) => mayUse(owner, each));
  const { profileId = profiles.find((each) => each.isDefault && each.ownerId === owner.ownerId)?.id } =
    form.values;
  const options = profiles.map((each) => ({ value: each.id, label: labelOf(each) }));
  if (stored.profileId && !options.some(({ value }) => value === stored.profileId))
    options.push({ value: stored.profileId, label: t('(no longer shared)') });
  async function save(values: NodeValues): Promise<void> {
    const saved = node
      ? await patch((body) => patchNode(node.id, body))
      : await dataOf(api.POST('/api/mcp-servers', { body: toBody({ ...values, profileId }) }));
    onSaved(saved as Node);
  }
  const dialects = {
    auto: t('Detect from the address'),
    cloud: t('Xiaozhi cloud or Go server'),
    relay: t('Self-hosted relay'),
    standard: t('Plain MCP, nothing adapted'),
  };

  return (
    <Form form={form} onSubmit={save} isUnsaved={isUnsaved}>
      <NodeFields
        name={form.getInputProps('name')}
        address={{ ...form.getInputProps('address'), stored: stored.address }}
      />
      <TextInput label={t('Description')} maxLength={2000} {...form.getInputProps('description')} />
      <Select
        allowDeselect
        clearable
        label={t('Language of the speaker')}
        placeholder={t("The same as its owner's")}
        data={LANGUAGES.map((value) => ({ value, label: languages[value].name }))}
        {...form.getInputProps('language')}
      />
      {stored.trustedCertificate && <CertificateField {...form.getInputProps('trustedCertificate')} />}
      {options.length > 0 && (
        <Select
          allowDeselect
          label={t('Profile')}
          description={t(
            'For a service that the node has already, its restrictions stay, and the strictest wins.',
          )}
          placeholder={t('None')}
          clearable
          data={options}
          {...form.getInputProps('profileId')}
          value={profileId ?? null}
        />
      )}
      {(profiles.length > 0 || toValues(stored).variables) && (
        <Textarea
          label={t('Variables, one on each line')}
          description={t("They fill '{{var.NAME}}' in rules and services. They are no secret.")}
          placeholder={t('room = Kitchen')}
          {...form.getInputProps('variables')}
        />
      )}
      <Details summary={t('Fitting to voice')} mb="xs">
        <Select
          label={t('Kind of endpoint')}
          data={Object.entries(dialects).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps('dialect')}
        />
        <Select
          mt="sm"
          label={t('When the tools exceed the token budget')}
          data={[
            { value: 'fit', label: t('Put the rest behind a search') },
            { value: 'all', label: t('List them all anyway') },
          ]}
          {...form.getInputProps('listing')}
        />
        <Group grow mt="sm" align="flex-end">
          <NumberInput
            label={t('Largest reply, in bytes')}
            min={1024}
            allowDecimal={false}
            {...form.getInputProps('maxReplyBytes')}
          />
          <NumberInput
            label={t('Seconds until a ticket')}
            min={1}
            max={3600}
            {...form.getInputProps('deadlineMs')}
          />
        </Group>
      </Details>
    </Form>
  );
}
