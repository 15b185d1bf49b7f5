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
    <TextInput label={t('Command')} placeholder="npx" spellCheck={false} {...form.getInputProps('command')} />
    <Textarea
      label={t('Arguments, one on each line')}
      description={
        stored.args.includes(MASK) && t('*** stands for a stored secret. Leave it, or replace it whole.')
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
          ? t('More variables, one on each line')
          : t('Environment variables, one on each line')
      }
      placeholder="API_KEY=…"
      autosize
      spellCheck={false}
      {...form.getInputProps('env')}
    />
    <TextInput label={t('Working folder')} spellCheck={false} {...form.getInputProps('cwd')} />
  </>
);

export function HttpFields({ form, stored }: Fields): ReactNode {
  const { authType } = form.values;
  const isWeb = form.values.transport === 'web';
  const isOAuth = authType === 'oauth' || authType === 'client_credentials';
  const authTypes = {
    none: t('None'),
    bearer: t('API key'),
    basic: t('User and password'),
    oauth: t('OAuth, in the browser'),
    client_credentials: t('OAuth, client credentials'),
  };
  const optional = authType === 'oauth' ? t('Optional') : undefined;
  return (
    <>
      <SecretInput
        label={isWeb ? t('Base URL') : t('URL')}
        description={
          isWeb && t('Keys go only to this host. Left empty, it is the one that the document names.')
        }
        placeholder={isWeb ? 'https://example.com/api' : 'https://example.com/mcp'}
        stored={stored.url}
        {...form.getInputProps('url')}
      />
      <Group grow>
        {!isWeb && (
          <Select
            label={t('Transport')}
            allowDeselect={false}
            data={[
              { value: 'auto', label: t('Detect') },
              { value: 'http', label: 'Streamable HTTP' },
              { value: 'sse', label: 'SSE' },
            ]}
            {...form.getInputProps('transport')}
          />
        )}
        <Select
          label={t('Sign-in')}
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
          label={isOAuth ? t('Client ID') : t('login::User')}
          placeholder={optional}
          autoComplete="off"
          {...form.getInputProps('user')}
        />
      )}
      {authType !== 'none' && (
        <SecretInput
          label={isOAuth ? t('Client secret') : authType === 'basic' ? t('Password') : t('Key')}
          placeholder={optional}
          stored={authType === stored.authType ? stored.auth : ''}
          isWithheld={isMoved(form.values)}
          {...form.getInputProps('auth')}
        />
      )}
      {isOAuth && (
        <Group grow>
          <TextInput label={t('Scope')} placeholder={t('Optional')} {...form.getInputProps('scope')} />
          <TextInput label={t('Issuer URL')} placeholder={t('Optional')} {...form.getInputProps('issuer')} />
        </Group>
      )}
      {isOAuth && (isWeb || stored.tokenUrl) && (
        <Group grow>
          <TextInput label={t('Token URL')} placeholder={t('Optional')} {...form.getInputProps('tokenUrl')} />
          {authType === 'oauth' && (
            <TextInput
              label={t('Authorization URL')}
              placeholder={t('Optional')}
              {...form.getInputProps('authorizationUrl')}
            />
          )}
        </Group>
      )}
      <StoredEntries form={form} stored={stored} />
      <Textarea
        label={stored.entries.length ? t('More headers, one on each line') : t('Headers, one on each line')}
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
      {t('For each node')}
    </Text>
    <Stack gap="xs" mt="xs">
      <Text size="sm" c="dimmed">
        {t(
          "In the fields above, '{{node.id}}' stands for the node that calls, '{{var.NAME}}' for one of its variables, and '{{credential.NAME}}' for a secret of its own. Nodes whose values differ get a connection or a program each.",
        )}
      </Text>
      <Checkbox
        label={t('Give each node its own, whatever its values')}
        {...form.getInputProps('isSeparate', { type: 'checkbox' })}
      />
      {form.values.authType === 'oauth' && (
        <Checkbox
          label={t('Each node signs in by itself')}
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
          description={staysHidden && t('It looks like a secret, so it stays hidden.')}
          stored={before?.value}
          isWithheld={isMoved(form.values)}
          {...form.getInputProps(`entries.${index}.value`)}
        />
        <Group justify="space-between">
          <Checkbox
            size="xs"
            label={t('Not a secret: show it once saved')}
            aria-label={t('{name} is not a secret', { name })}
            {...form.getInputProps(`entries.${index}.isPlain`, { type: 'checkbox' })}
          />
          <IconButton
            icon={Trash2}
            size="md"
            label={t('Remove {name}', { name })}
            onClick={() => form.removeListItem('entries', index)}
          />
        </Group>
      </Stack>
    );
  });
