import { Button, Divider, Select, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { ALL, api, byId, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { useBindings } from '../../api/node-queries';
import { t } from '../../language';
import { Form, required } from '../../parts/form';
import { ownFirst } from '../services/service-row';
import { ServiceWizard } from '../services/service-wizard';

const hostOf = (url: string): string => /\/\/(?:[^/]*@)?([^/?#]+)/.exec(url)?.[1] ?? '';

/** Binds a service that exists, or a new one. */
export function BindingForm({ nodeId, onDone }: { nodeId: string; onDone?: () => void }): ReactNode {
  const services = useQuery('get', '/api/mcp-services', { params: { query: ALL } }).data?.items ?? [];
  const bindings = useBindings(nodeId).data?.items ?? [];
  const unbound = services.filter(
    ({ id, isMissing }) => !isMissing && !bindings.some(({ serviceId }) => serviceId === id),
  );
  const form = useForm({
    initialValues: { serviceId: null as string | null, url: '', name: '', description: '' },
    validate: { url: (url, { serviceId }) => (serviceId ? null : required(url)) },
  });

  const [isInWizard, setInWizard] = useState(false);

  async function bindAll(serviceIds: string[]): Promise<void> {
    for (const serviceId of serviceIds)
      await api.POST('/api/mcp-servers/bulk', { body: { action: 'bind', ids: [nodeId], serviceId } });
    onDone?.();
  }

  async function bind({ serviceId, ...service }: typeof form.values): Promise<void> {
    const body = serviceId
      ? { serviceId }
      : { service: { ...service, name: service.name.trim() || hostOf(service.url) || 'service' } };
    // A built-in service is off only because nobody has wanted it yet.
    if (serviceId && unbound.find(({ id }) => id === serviceId)?.source === 'system')
      await api.POST('/api/mcp-services/{id}/enable', byId(serviceId));
    await api.POST('/api/mcp-servers/{id}/bindings', { ...byId(nodeId), body });
    onDone?.();
  }

  if (isInWizard) return <ServiceWizard onSaved={(ids) => report(bindAll(ids))} />;
  const more = (
    <Button variant="default" onClick={() => setInWizard(true)}>
      {t('Program, key or snippet…', '本地程序、密钥或配置片段…')}
    </Button>
  );
  return (
    <Form form={form} submit={t('Add', '添加')} onSubmit={bind} actions={more}>
      {unbound.length > 0 && (
        <Select
          label={t('A service that you have', '已有的服务')}
          searchable
          clearable
          clearButtonProps={{ 'aria-label': t('Clear', '清除') }}
          data={ownFirst(unbound).map(({ id, name }) => ({ value: id, label: name }))}
          {...form.getInputProps('serviceId')}
        />
      )}
      {!form.values.serviceId && (
        <Stack>
          {unbound.length > 0 && <Divider label={t('or a new one', '或新建一个')} />}
          <TextInput
            label={t('Service URL', '服务网址')}
            description={t(
              'A service offers tools, such as maps or your smart home. Its own page gives its MCP URL.',
              '服务提供工具，例如地图或智能家居。它的说明页面会给出 MCP 网址。',
            )}
            placeholder="https://example.com/mcp"
            autoFocus
            data-autofocus
            {...form.getInputProps('url')}
          />
          <TextInput
            label={t('Name', '名称')}
            placeholder={hostOf(form.values.url)}
            maxLength={100}
            {...form.getInputProps('name')}
          />
          <TextInput
            label={t('Description', '描述')}
            maxLength={2000}
            {...form.getInputProps('description')}
          />
        </Stack>
      )}
    </Form>
  );
}
