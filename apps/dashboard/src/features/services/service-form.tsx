import { Button, Group, Radio, Text, TextInput } from '@mantine/core';
import { formRootRule } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { pairs } from '../../parts/pairs';
import { MASK, unlessWithheld } from '../../parts/secret-input';
import { Notice } from '../../parts/tone';
import { describedRequests, type TryRequest } from './kinds/web/request-editor';
import { WebFields } from './kinds/web/web-fields';
import { HttpFields, PerNodeFields, ProgramFields } from './service-fields';
import { Starting, useServiceTest } from './service-test';
import { definitionOf, isMoved, type ServiceValues, valuesOf } from './service-values';
import { signIn } from './sign-in';

type Service = Schemas['Service'];

const NEW_SERVICE = {};

const toBody = (values: ServiceValues): Schemas['NewService'] => ({
  ...definitionOf(values),
  name: values.name,
  description: values.description,
});

const enteredAgain = (value: string, values: ServiceValues): string | null =>
  isMoved(values) ? required(unlessWithheld(value, true)) : null;

const namesOf = (tools: string[]): string => tools.slice(0, 12).join(', ') + (tools.length > 12 ? ', …' : '');

/** Edits the given service, or adds one. */

export function ServiceForm({
  service,
  initial,
  onSaved,
}: {
  service?: Service;
  /** What stands in the form at first, over what is stored. */
  initial?: Partial<ServiceValues>;
  onSaved: (id: string) => void;
}): ReactNode {
  const [tested, setTested] = useState<string[]>();
  const { output, test: runTest } = useServiceTest();
  const stored: Partial<Service> =
    useQuery('get', '/api/mcp-services/{id}', byId(service?.id ?? ''), {
      enabled: Boolean(service),
      gcTime: 0,
    }).data ??
    service ??
    NEW_SERVICE;
  const { form, patch, tryOut } = useEditForm({
    stored,
    toValues: valuesOf,
    initial,
    toBody,
    linked: ['url', 'auth', 'headers'],
    validate: {
      name: required,
      headers: pairs,
      env: pairs,
      entries: { value: enteredAgain },
      command: (text, { transport }) => (transport === 'stdio' ? required(text) : null),
      url: (text, { transport, documentUrl, documentText }) =>
        transport === 'stdio' || documentUrl || documentText ? null : required(text),
      requests: {
        ...describedRequests,
        [formRootRule]: (requests, values) =>
          isMoved(values) && JSON.stringify(requests).includes(MASK)
            ? t('The address has changed, so enter each *** in the requests again.')
            : null,
      },
    },
    onValuesChange: () => setTested(undefined),
  });
  const Fields = form.values.transport === 'stdio' ? ProgramFields : HttpFields;

  const isWeb = form.values.transport === 'web';
  const tryRequest: TryRequest = async (trial) =>
    isMoved(form.values) && form.validate().hasErrors
      ? undefined
      : tryOut((expected) =>
          dataOf(
            api.POST('/api/mcp-services/try', {
              body: {
                ...definitionOf(form.values),
                ...trial,
                openapi: null,
                id: service?.id,
                source: form.values.source,
                expected,
              },
            }),
          ),
        );

  async function submit(values: ServiceValues, button: string): Promise<void> {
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
    const saved = (await (service
      ? patch((body) => dataOf(api.PATCH('/api/mcp-services/{id}', { ...byId(service.id), body })))
      : dataOf(
          api.POST('/api/mcp-services', { body: { ...toBody(values), source: values.source } }),
        ))) as Service;
    onSaved(saved.id);
    // One that waits for a node's values says so on its row.
    if (saved.isEnabled && saved.health.cause?.code !== 'no_node_with_values')
      report(
        saved.health.cause?.code === 'sign_in_required' && !values.signsInPerNode
          ? signIn(saved)
          : sync(saved),
      );
  }

  const test = (
    <Button type="submit" name="test" variant="default" aria-disabled={form.submitting}>
      {t('Test')}
    </Button>
  );
  return (
    <Form form={form} submit={t('Save & Sync')} onSubmit={submit} actions={test}>
      <TextInput label={t('Name')} maxLength={100} autoFocus data-autofocus {...form.getInputProps('name')} />
      <Fields form={form} stored={valuesOf(stored)} />
      {isWeb && (
        <WebFields
          form={form}
          storedDocumentUrl={stored.openapi?.url ?? stored.url ?? ''}
          onTry={tryRequest}
        />
      )}
      <TextInput
        label={t('Description')}
        description={t('The model reads it when there are too many tools to list.')}
        maxLength={2000}
        {...form.getInputProps('description')}
      />
      <PerNodeFields form={form} stored={valuesOf(stored)} />
      {!service && <PlaceField {...form.getInputProps('source')} />}
      {service?.source === 'file' && (
        <Text size="sm" c="dimmed">
          {t('Saving changes its entry in your config file.')}
        </Text>
      )}
      {output && <Starting command={form.values.command} output={output} />}
      {tested && (
        <Notice tone="good">
          {isWeb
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

export const editService = (service: Service, initial?: Partial<ServiceValues>): void =>
  openDialog(t('Edit {name}', { name: service.name }), (close) => (
    <ServiceForm {...{ service, initial }} onSaved={close} />
  ));

export async function sync({ id, name }: Service): Promise<void> {
  const { toolCount } = await dataOf(api.POST('/api/mcp-services/{id}/sync', byId(id)));
  notifications.show({
    title: name,
    message: t('Synced {count, plural, one {# tool} other {# tools}}', { count: toolCount }),
  });
}

export function PlaceField(props: {
  value?: string;
  onChange: (place: ServiceValues['source']) => void;
}): ReactNode {
  const { isAdmin } = useUser();
  const file = useQuery('get', '/api/config-file', undefined, { enabled: isAdmin }).data;
  if (!isAdmin) return null;
  return (
    <Radio.Group
      label={t('Keep it in')}
      value={props.value}
      onChange={(place) => props.onChange(place as ServiceValues['source'])}
    >
      <Group mt={4}>
        <Radio value="database" label={t('The database')} />
        <Radio value="file" label={t('The config file')} disabled={!file?.isEditable} />
      </Group>
    </Radio.Group>
  );
}
