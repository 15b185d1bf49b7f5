import { Checkbox, Group, Select, Stack, Text, Textarea, TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { CertificateField } from '../../parts/certificate';
import { MASK, SecretInput } from '../../parts/secret-input';
import { isMoved, type ServiceValues } from './service-values';

interface Fields {
  form: UseFormReturnType<ServiceValues>;
  stored: ServiceValues;
}

export const ProgramFields = ({ form, stored }: Fields): ReactNode => (
  <>
    <TextInput
      label={t('Command', '命令')}
      placeholder="npx"
      spellCheck={false}
      {...form.getInputProps('command')}
    />
    <Textarea
      label={t('Arguments, one on each line', '参数，每行一个')}
      description={
        stored.args.includes(MASK) &&
        t(
          '*** stands for a stored secret. Leave it, or replace it whole.',
          '*** 代表已保存的密钥。可以保留，或整个替换。',
        )
      }
      placeholder={'-y\n@modelcontextprotocol/server-memory'}
      autosize
      minRows={2}
      spellCheck={false}
      {...form.getInputProps('args')}
    />
    <StoredEntries form={form} stored={stored} />
    <Textarea
      label={
        stored.entries.length
          ? t('More variables, one on each line', '更多环境变量，每行一个')
          : t('Environment variables, one on each line', '环境变量，每行一个')
      }
      placeholder="API_KEY=…"
      autosize
      spellCheck={false}
      {...form.getInputProps('env')}
    />
    <TextInput label={t('Working folder', '工作目录')} spellCheck={false} {...form.getInputProps('cwd')} />
  </>
);

export function HttpFields({ form, stored }: Fields): ReactNode {
  const { authType } = form.values;
  const isWeb = form.values.transport === 'web';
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
      <SecretInput
        label={isWeb ? t('Base URL', '基础网址') : t('URL', '网址')}
        description={
          isWeb &&
          t(
            'Keys go only to this host. Left empty, it is the one that the document names.',
            '密钥只会发往这个主机。留空则使用文档里写的地址。',
          )
        }
        placeholder={isWeb ? 'https://example.com/api' : 'https://example.com/mcp'}
        stored={stored.url}
        {...form.getInputProps('url')}
      />
      <Group grow>
        {!isWeb && (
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
        )}
        <Select
          label={t('Sign-in', '认证方式')}
          allowDeselect={false}
          data={Object.entries(authTypes).map(([value, label]) => ({ value, label }))}
          value={authType}
          onChange={(type) =>
            form.setValues({
              authType: type as typeof authType,
              auth: type === stored.authType ? stored.auth : '',
            })
          }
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
        <SecretInput
          label={
            isOAuth
              ? t('Client secret', '客户端密钥')
              : authType === 'basic'
                ? t('Password', '密码')
                : t('Key', '密钥')
          }
          placeholder={optional}
          stored={authType === stored.authType ? stored.auth : ''}
          isWithheld={isMoved(form.values)}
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
      {isOAuth && (isWeb || stored.tokenUrl) && (
        <Group grow>
          <TextInput
            label={t('Token URL', '令牌网址')}
            placeholder={t('Optional', '可选')}
            {...form.getInputProps('tokenUrl')}
          />
          {authType === 'oauth' && (
            <TextInput
              label={t('Authorization URL', '授权网址')}
              placeholder={t('Optional', '可选')}
              {...form.getInputProps('authorizationUrl')}
            />
          )}
        </Group>
      )}
      <StoredEntries form={form} stored={stored} />
      <Textarea
        label={
          stored.entries.length
            ? t('More headers, one on each line', '更多请求头，每行一个')
            : t('Headers, one on each line', '请求头，每行一个')
        }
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

export const PerNodeFields = ({ form, stored }: Fields): ReactNode => (
  <details open={stored.isSeparate || stored.signsInPerNode}>
    <Text component="summary" size="sm">
      {t('For each node', '按节点区分')}
    </Text>
    <Stack gap="xs" mt="xs">
      <Text size="sm" c="dimmed">
        {t(
          'In the fields above, {{node.id}} stands for the node that calls, {{var.NAME}} for one of its variables, and {{credential.NAME}} for a secret of its own. Nodes whose values differ get a connection or a program each.',
          '在上面的字段里，{{node.id}} 代表发起调用的节点，{{var.名称}} 代表它的变量，{{credential.名称}} 代表它自己的密钥。值不同的节点会各用一个连接或程序。',
        )}
      </Text>
      <Checkbox
        label={t('Give each node its own, whatever its values', '无论值是否相同，每个节点都各用一份')}
        {...form.getInputProps('isSeparate', { type: 'checkbox' })}
      />
      {form.values.authType === 'oauth' && (
        <Checkbox
          label={t('Each node signs in by itself', '每个节点各自登录')}
          {...form.getInputProps('signsInPerNode', { type: 'checkbox' })}
        />
      )}
    </Stack>
  </details>
);

/** The headers or variables that a service has. Their values are hidden until the person says that they are no secret. */
const StoredEntries = ({ form, stored }: Fields): ReactNode =>
  form.values.entries.map(({ name }, index) => {
    const before = stored.entries.find((entry) => entry.name === name);
    const staysHidden = before?.isPlain && before.value === MASK;
    return (
      <Stack key={name} gap={2}>
        <SecretInput
          label={name}
          description={
            staysHidden && t('It looks like a secret, so it stays hidden.', '它看起来是密钥，因此仍然隐藏。')
          }
          stored={before?.value}
          isWithheld={isMoved(form.values)}
          {...form.getInputProps(`entries.${index}.value`)}
        />
        <Group justify="space-between">
          <Checkbox
            size="xs"
            label={t('Not a secret: show it once saved', '不是密钥：保存后显示')}
            aria-label={t(`${name} is not a secret`, `${name} 不是密钥`)}
            {...form.getInputProps(`entries.${index}.isPlain`, { type: 'checkbox' })}
          />
          <IconButton
            icon={Trash2}
            size="md"
            label={t(`Remove ${name}`, `移除 ${name}`)}
            onClick={() => form.removeListItem('entries', index)}
          />
        </Group>
      </Stack>
    );
  });
