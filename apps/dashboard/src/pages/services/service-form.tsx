import { Button, Group, Radio, Select, Text, Textarea, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { count, t } from '../../language';
import { CertificateField } from '../../parts/certificate';
import { Form, required } from '../../parts/form';
import { Notice } from '../../parts/tone';
import { definitionOf, isPairs, type ServiceValues, valuesOf } from './service-values';
import { signIn } from './sign-in';

type Fields = { form: UseFormReturnType<ServiceValues> };

const pairs = (text: string): string | null =>
  isPairs(text) ? null : t('Each line needs a name and a value.', '每行都需要名称和值。');

/** Edits the given service, or adds one. */
export function ServiceForm({
  service,
  isProgram,
  onSaved,
}: {
  service?: Schemas['Service'];
  isProgram: boolean;
  onSaved: (id: string) => void;
}): ReactNode {
  const [tested, setTested] = useState<string[]>();
  const form = useForm<ServiceValues>({
    initialValues: valuesOf(service ?? {}, isProgram),
    validate: { name: required, headers: pairs, env: pairs, [isProgram ? 'command' : 'url']: required },
    onValuesChange: () => setTested(undefined),
  });

  async function submit(values: ServiceValues, button: string): Promise<void> {
    const { name, description, source } = values;
    const definition = definitionOf(values);
    if (button === 'test') {
      const { tools } = await dataOf(
        api.POST('/api/mcp-services/test', { body: { ...definition, id: service?.id } }),
      );
      return setTested(tools.map((tool) => tool.name));
    }
    const body = { ...definition, name, description };
    const saved = await dataOf(
      service
        ? api.PATCH('/api/mcp-services/{id}', { ...byId(service.id), body })
        : api.POST('/api/mcp-services', { body: { ...body, source } }),
    );
    onSaved(saved.id);
    if (saved.isEnabled)
      report(saved.health.cause?.code === 'sign_in_required' ? signIn(saved.id) : sync(saved));
  }

  const test = (
    <Button type="submit" name="test" variant="default" disabled={form.submitting}>
      {t('Test', '测试')}
    </Button>
  );
  return (
    <Form form={form} submit={t('Save & Sync', '保存并同步')} onSubmit={submit} actions={test}>
      <TextInput
        label={t('Name', '名称')}
        maxLength={100}
        autoFocus
        data-autofocus
        {...form.getInputProps('name')}
      />
      {isProgram ? <ProgramFields form={form} /> : <HttpFields form={form} />}
      <TextInput label={t('Description', '描述')} maxLength={2000} {...form.getInputProps('description')} />
      {!service && <PlaceField {...form.getInputProps('source')} />}
      {service?.source === 'file' && (
        <Text size="sm" c="dimmed">
          {t('Saving changes its entry in your config file.', '保存会修改它在配置文件中的条目。')}
        </Text>
      )}
      {tested && (
        <Notice tone="good">
          {t(`It works, and has ${count(tested.length, 'tool')}: `, `连接正常，共 ${tested.length} 个工具：`)}
          {tested.slice(0, 12).join(', ')}
          {tested.length > 12 && ', …'}
        </Notice>
      )}
    </Form>
  );
}

export async function sync({ id, name }: Schemas['Service']): Promise<void> {
  const { toolCount } = await dataOf(api.POST('/api/mcp-services/{id}/sync', byId(id)));
  notifications.show({
    title: name,
    message: t(`Synced ${count(toolCount, 'tool')}`, `已同步 ${toolCount} 个工具`),
  });
}

export function PlaceField(props: {
  value?: string;
  onChange: (place: ServiceValues['source']) => void;
}): ReactNode {
  const file = useQuery('get', '/api/config-file').data;
  return (
    <Radio.Group
      label={t('Keep it in', '保存到')}
      value={props.value}
      onChange={(place) => props.onChange(place as ServiceValues['source'])}
    >
      <Group mt={4}>
        <Radio value="database" label={t('The database', '数据库')} />
        <Radio value="file" label={t('The config file', '配置文件')} disabled={!file?.isEditable} />
      </Group>
    </Radio.Group>
  );
}

const ProgramFields = ({ form }: Fields): ReactNode => (
  <>
    <TextInput
      label={t('Command', '命令')}
      placeholder="npx"
      spellCheck={false}
      {...form.getInputProps('command')}
    />
    <Textarea
      label={t('Arguments, one on each line', '参数，每行一个')}
      placeholder={'-y\n@modelcontextprotocol/server-memory'}
      autosize
      minRows={2}
      spellCheck={false}
      {...form.getInputProps('args')}
    />
    <Textarea
      label={t('Variables, one on each line', '环境变量，每行一个')}
      placeholder="API_KEY=…"
      autosize
      spellCheck={false}
      {...form.getInputProps('env')}
    />
    <TextInput label={t('Working folder', '工作目录')} spellCheck={false} {...form.getInputProps('cwd')} />
  </>
);

function HttpFields({ form }: Fields): ReactNode {
  const { authType } = form.values;
  const isOAuth = authType === 'oauth' || authType === 'client_credentials';
  const authTypes = {
    none: t('None', '无'),
    bearer: t('API key', 'API 密钥'),
    basic: t('User and password', '用户名和密码'),
    oauth: t('OAuth, in the browser', 'OAuth（浏览器登录）'),
    client_credentials: t('OAuth, client credentials', 'OAuth（客户端凭据）'),
  };
  const optional = authType === 'oauth' ? t('Optional', '可选') : undefined;
  return (
    <>
      <TextInput
        label={t('URL', '网址')}
        placeholder="https://example.com/mcp"
        spellCheck={false}
        {...form.getInputProps('url')}
      />
      <Group grow>
        <Select
          label={t('Transport', '传输方式')}
          allowDeselect={false}
          data={[
            { value: 'auto', label: t('Detect', '自动识别') },
            { value: 'http', label: 'Streamable HTTP' },
            { value: 'sse', label: 'SSE' },
          ]}
          {...form.getInputProps('transport')}
        />
        <Select
          label={t('Sign-in', '认证方式')}
          allowDeselect={false}
          data={Object.entries(authTypes).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps('authType')}
        />
      </Group>
      {(isOAuth || authType === 'basic') && (
        <TextInput
          label={isOAuth ? t('Client ID', '客户端 ID') : t('User', '用户名')}
          placeholder={optional}
          autoComplete="off"
          {...form.getInputProps('user')}
        />
      )}
      {authType !== 'none' && (
        <TextInput
          label={
            isOAuth
              ? t('Client secret', '客户端密钥')
              : authType === 'basic'
                ? t('Password', '密码')
                : t('Key', '密钥')
          }
          placeholder={optional}
          autoComplete="off"
          spellCheck={false}
          {...form.getInputProps('auth')}
        />
      )}
      {isOAuth && (
        <Group grow>
          <TextInput
            label={t('Scope', '权限范围')}
            placeholder={t('Optional', '可选')}
            {...form.getInputProps('scope')}
          />
          <TextInput
            label={t('Issuer URL', '授权服务器网址')}
            placeholder={t('Optional', '可选')}
            {...form.getInputProps('issuer')}
          />
        </Group>
      )}
      <Textarea
        label={t('Headers, one on each line', '请求头，每行一个')}
        placeholder="X-Api-Key: …"
        autosize
        spellCheck={false}
        {...form.getInputProps('headers')}
      />
      {(/^\s*https:/i.test(form.values.url) || form.values.trustedCertificate) && (
        <CertificateField {...form.getInputProps('trustedCertificate')} />
      )}
    </>
  );
}
