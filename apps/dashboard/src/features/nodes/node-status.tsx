import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { explainFault } from '../../api/explain';
import { patchNode } from '../../api/patch';
import { rich, t } from '../../language';
import { TrustButton } from '../../parts/certificate';
import { Caption, Hint, WarningText } from '../../parts/text';
import { Ago, Countdown } from '../../parts/time';
import { Chip } from '../../parts/tone';

export const statusLabel = (status: Schemas['NodeStatus']): string =>
  ({
    connected: t('Connected'),
    disconnected: t('Disconnected'),
    disabled: t('Disabled'),
  })[status];

export const STATUS_TONES = { connected: 'good', disconnected: 'warn', disabled: 'off' } as const;

export function NodeStatus({ node }: { node: Schemas['Node'] }): ReactNode {
  const isDown = node.status === 'disconnected';
  return (
    <Stack gap={4} className="wide">
      <Group gap="xs">
        <Chip tone={STATUS_TONES[node.status]}>{statusLabel(node.status)}</Chip>
        <Hint>
          {t('{count, plural, one {# tool} other {# tools}}', { count: node.toolCount })}
          {isDown && <> · {node.nextAttemptAt ? <Countdown to={node.nextAttemptAt} /> : t('Connecting…')}</>}
          {!node.address && ` · ${t('No address')}`}
        </Hint>
      </Group>
      {isDown && node.lastError && (
        <Text size="sm">
          {node.cannotConnect && <b>{t('Cannot connect.')} </b>}
          {explainFault(node.lastError)}
        </Text>
      )}
      {isDown && (
        <TrustButton
          fault={node.lastError}
          onTrust={(trustedCertificate) => patchNode(node.id, { trustedCertificate })}
        />
      )}
      {node.servicesDown.length > 0 && (
        <WarningText>{t('Service down: {names}', { names: t.list(node.servicesDown) })}</WarningText>
      )}
    </Stack>
  );
}

export const NodeTimes = ({ node }: { node: Schemas['Node'] }): ReactNode => (
  <Caption>
    {rich('Last connected: {time}', { time: <Ago time={node.lastConnectedAt} /> })}
    <br />
    {rich('Last disconnected: {time}', { time: <Ago time={node.lastDisconnectedAt} /> })}
  </Caption>
);
