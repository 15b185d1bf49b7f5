import { Group, Radio, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { placeholderFor, placeholdersIn } from '../../../../../src/contracts/placeholders';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { patchService } from '../../api/patch';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { openDialog } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required, SubmitButton } from '../../parts/form';
import { Hint } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { KeyLabel, withFallbacks } from './fields/key-label';
import { StoredSecrets } from './fields/settings';
import { kindOf, KINDS } from './kinds';
import type { CommonValues, Definition, Service } from './service-kind';
import { namesOf, Starting, useServiceTest } from './service-test';
import { signIn } from './sign-in';

const NEW_SERVICE = {};

/** The values of every kind are there, since a service can change its kind while the form is open. */
function valuesOf(service: Partial<Service>): CommonValues {
  const {
    name = '',
    description = '',
    transport = 'auto',
    secretNames = [],
    plainNames = [],
    labels = {},
  } = service;
  const ofKinds = [...KINDS, kindOf({ transport })].map((kind) => kind.valuesOf?.(service));
  return Object.assign(
    { name, description, transport, secretNames, plainNames, labels, secrets: {}, source: 'database' },
    ...ofKinds,
  );
}

function definitionOf(values: CommonValues): Definition {
  const { secrets = {}, ...definition } = kindOf(values).definitionOf?.(values) ?? {};
  return {
    ...definition,
    secrets: Object.keys(secrets).length ? secrets : undefined,
    secretNames: values.secretNames,
    plainNames: values.plainNames,
    labels: withFallbacks(values.labels),
  };
}

const toBody = (values: CommonValues): Schemas['NewService'] => ({
  ...definitionOf(values),
  name: values.name,
  description: values.description,
});

/** Edits the given service, or adds one. */
export function ServiceForm({
  service,
  initial,
  onSaved,
}: {
  service?: Service;
  /** Values that the form starts with, in place of the stored ones. */
  initial?: Partial<CommonValues>;
  onSaved: (id: string) => void;
}): ReactNode {
  const [tested, setTested] = useState<string[]>();
  const { output, test: runTest } = useServiceTest();
  const stored: Partial<Schemas['ServiceDetail']> =
    useQuery('get', '/api/mcp-services/{id}', byId(service?.id ?? ''), {
      enabled: Boolean(service),
      gcTime: 0,
    }).data ??
    service ??
    NEW_SERVICE;
  // The kind follows the form's values, since someone else may change the stored one meanwhile.
  const [transport, setTransport] = useState(initial?.transport ?? valuesOf(stored).transport);
  const kind = kindOf({ transport });
  const { form, patch, tryOut, isUnsaved } = useEditForm({
    stored,
    toValues: valuesOf,
    initial,
    toBody,
    linked: kind.linked,
    validate: { name: required, ...kind.validate },
    onValuesChange(values) {
      setTested(undefined);
      setTransport(values.transport);
    },
  });
  const fields = {
    form,
    stored: valuesOf(stored),
    settings: stored.settings ?? [],
    serviceId: service?.id,
    tryOut,
  };
  const { labels } = form.values;
  const credentials = [
    ...new Set([...(stored.placeholders ?? []), ...placeholdersIn(definitionOf(form.values))]),
  ].filter((name) => name.startsWith('credential.'));

  async function submit(values: CommonValues, button: string): Promise<void> {
    setTested(undefined);
    if (button === 'test') {
      const body = { ...definitionOf(values), id: service?.id, source: values.source };
      const { tools } = await tryOut((expected) =>
        runTest((options) =>
          api.POST('/api/mcp-services/test/events', { ...options, body: { ...body, expected } }),
        ),
      );
      return setTested(form.getValues() === values ? tools.map((tool) => tool.name) : undefined);
    }
    const saved = service
      ? ((await patch((body) => patchService(service.id, body))) as Service)
      : await dataOf(api.POST('/api/mcp-services', { body: { ...toBody(values), source: values.source } }));
    onSaved(saved.id);
    // A service that waits, as for a node's values, cannot sync yet, and its row says so.
    if (saved.isEnabled && saved.health.cause?.code !== 'no_node_with_values' && !kind.waitingOf?.(saved))
      report(
        saved.health.cause?.code === 'sign_in_required' &&
          !(saved.auth?.type === 'oauth' && saved.auth.isPerNode)
          ? signIn(saved)
          : sync(saved),
      );
  }

  const test = kind.definitionOf && (
    <SubmitButton name="test" aria-disabled={form.submitting}>
      {t('Test')}
    </SubmitButton>
  );
  return (
    <Form
      form={form}
      submit={t('Save & Sync')}
      onSubmit={submit}
      actions={test}
      isUnsaved={isUnsaved && form.isDirty()}
    >
      <TextInput label={t('Name')} maxLength={100} autoFocus data-autofocus {...form.getInputProps('name')} />
      {kind.Fields && <kind.Fields {...fields} />}
      <TextInput
        label={t('Description')}
        description={t('The model reads it when there are too many tools to list.')}
        maxLength={2000}
        {...form.getInputProps('description')}
      />
      {credentials.map((name) => (
        <KeyLabel
          key={name}
          legend={placeholderFor(name)}
          value={labels[name]}
          onChange={(label) => form.setValues({ labels: { ...labels, [name]: label } })}
        />
      ))}
      <StoredSecrets {...fields} />
      {kind.MoreFields && <kind.MoreFields {...fields} />}
      {!service && <PlaceField {...form.getInputProps('source')} />}
      {service?.source === 'file' && <Hint>{t('Saving changes its entry in your config file.')}</Hint>}
      {output && <Starting kind={kind} target={kind.targetOf?.(definitionOf(form.values))} output={output} />}
      {tested && (
        <Notice tone="good">
          {kind.isListedOffline
            ? t('It has {count, plural, one {# tool} other {# tools}}, of which none was called: {names}', {
                count: tested.length,
                names: namesOf(tested),
              })
            : t('It works, and has {count, plural, one {# tool} other {# tools}}: {names}', {
                count: tested.length,
                names: namesOf(tested),
              })}
        </Notice>
      )}
    </Form>
  );
}

export const editService = (service: Service, initial?: Partial<CommonValues>): void =>
  openDialog(t('Edit {name}', { name: service.name }), (close) => (
    <ServiceForm {...{ service, initial }} onSaved={close} />
  ));

export function EditServiceButton({ service }: { service: Service }): ReactNode {
  const label = t('Edit {name}', { name: service.name });
  return (
    service.isEditable && <IconButton icon={Pencil} label={label} onClick={() => editService(service)} />
  );
}

export async function sync({ id, name }: Service): Promise<void> {
  const { toolCount } = await dataOf(api.POST('/api/mcp-services/{id}/sync', byId(id)));
  notifications.show({
    title: name,
    message: t('Synced {count, plural, one {# tool} other {# tools}}', { count: toolCount }),
  });
}

export function PlaceField(props: {
  value?: string;
  onChange: (place: CommonValues['source']) => void;
}): ReactNode {
  const { isAdmin } = useUser();
  const file = useQuery('get', '/api/config-file', undefined, { enabled: isAdmin }).data;
  if (!isAdmin) return null;
  return (
    <Radio.Group
      label={t('Keep it in')}
      value={props.value}
      onChange={(place) => props.onChange(place as CommonValues['source'])}
    >
      <Group mt={4}>
        <Radio value="database" label={t('The database')} />
        <Radio value="file" label={t('The config file')} disabled={!file?.isEditable} />
      </Group>
    </Radio.Group>
  );
}
