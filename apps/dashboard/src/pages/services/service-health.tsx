import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, byId, type Schemas } from '../../api/client';
import { explainFault, report } from '../../api/explain';
import { count, t } from '../../language';
import { TrustButton } from '../../parts/certificate';
import { Chip, type Tone } from '../../parts/tone';
import { signIn } from './sign-in';

function stateOf(service: Schemas['Service']): [Tone, string] {
  if (service.isMissing) return ['off', t('Not in its file', '已不在文件中')];
  if (service.isOverridden) return ['warn', t('Overridden', '已被覆盖')];
  if (!service.isEnabled) return ['off', t('Off', '已停用')];
  if (service.health.state === 'unknown') return ['off', t('Not checked yet', '尚未检查')];
  return service.health.state === 'up' ? ['good', t('Working', '正常')] : ['bad', t('Down', '不可用')];
}

export function ServiceHealth({ service }: { service: Schemas['Service'] }): ReactNode {
  const [tone, label] = stateOf(service);
  return (
    <Stack gap={4}>
      <Group gap="xs">
        <Chip tone={tone}>{label}</Chip>
        <Text size="sm" c="dimmed">
          {t(count(service.toolCount, 'tool'), `${service.toolCount} 个工具`)}
        </Text>
      </Group>
      {tone === 'bad' && service.health.cause && <Text size="sm">{explainFault(service.health.cause)}</Text>}
      {service.isOverridden && (
        <Text size="sm">
          {t('The built-in service of this name is used in its place.', '同名的内置服务代替了它。')}
        </Text>
      )}
      {tone === 'bad' && service.isEditable && (
        <TrustButton
          fault={service.health.cause}
          onTrust={(trustedCertificate) =>
            api.PATCH('/api/mcp-services/{id}', { ...byId(service.id), body: { trustedCertificate } })
          }
        />
      )}
      {(tone === 'bad' || tone === 'good') && service.auth?.type === 'oauth' && (
        <Button
          size="xs"
          w="fit-content"
          variant={tone === 'bad' ? 'filled' : 'default'}
          onClick={() => report(signIn(service.id))}
        >
          {tone === 'bad' ? t('Sign in', '登录') : t('Sign in again', '重新登录')}
        </Button>
      )}
    </Stack>
  );
}
