import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { patchService } from '../../api/patch';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { ActionButton, SmallActionButton } from '../../parts/actions';
import { CopyButton } from '../../parts/buttons';
import { TrustButton } from '../../parts/certificate';
import { Json } from '../../parts/json';
import { Hint, WarningText } from '../../parts/text';
import { Chip, type Tone } from '../../parts/tone';
import { kindOf, KINDS, targetOf } from './kinds';
import { GiveValuesButton } from './needs';
import { editService } from './service-form';
import { Starting } from './service-test';
import { signIn } from './sign-in';

/** The failures that a new sign-in may fix. */
const SIGN_IN_CODES = new Set([
  'sign_in_required',
  'sign_in_failed',
  'scope_needs_sign_in',
  'service_rejected',
]);

function stateOf(service: Schemas['Service'], isUntried: boolean): [Tone, string] {
  if (service.isMissing) return ['off', t('Not in its file')];
  if (service.isOverridden) return ['warn', t('Overridden')];
  if (!service.isEnabled) return ['off', t('Off')];
  if (service.needs.length || service.health.cause?.code === 'no_node_with_values')
    return ['warn', t('Needs a value')];
  const waiting = kindOf(service).waitingOf?.(service);
  if (waiting) return ['off', waiting];
  if (isUntried && service.health.state !== 'down') return ['off', t('Not tried with its values yet')];
  if (service.health.lastFailure) return ['warn', t('The last call failed')];
  if (service.health.state === 'unknown')
    return ['off', kindOf(service).isListedOffline ? t('Not called yet') : t('Not checked yet')];
  return service.health.state === 'up' ? ['good', t('Working')] : ['bad', t('Down')];
}

/** A command that repairs the service ends its sentence, and is set apart to be copied. */
function Cause({ cause }: { cause: Schemas['Fault'] }): ReactNode {
  const command = String(cause.params.fixCommand ?? '');
  return (
    <>
      <Text size="sm">{explainFault(cause).replace(command, '')}</Text>
      {command && (
        <>
          <Json value={command} />
          <Group>
            <CopyButton text={command} />
          </Group>
        </>
      )}
    </>
  );
}

interface Props {
  service: Schemas['Service'];
  /** On a node's page: whether that node's own values have yet to be tried. */
  isUntried?: boolean;
  /** False among steps that a second dialog would throw away. */
  hasActions?: boolean;
}

export function ServiceHealth({ service, isUntried = false, hasActions = true }: Props): ReactNode {
  const [tone, label] = stateOf(service, isUntried);
  const { id, needs, health } = service;
  const kind = kindOf(service);
  const isChangeable = useUser().mayChange(service);
  const isInUse = service.isEnabled && !service.isMissing && !service.isOverridden;
  const cause =
    isInUse && !kind.waitingOf?.(service) && health.cause?.code !== 'variable_missing' ? health.cause : null;
  const isStarting = isChangeable && isInUse && health.state === 'unknown' && Boolean(kind.startingText);
  const output = useQuery('get', '/api/mcp-services/{id}/output', byId(id), {
    enabled: isStarting,
    refetchInterval: 1000,
  });
  const conversion =
    cause && service.isEditable && KINDS.map((each) => each.conversionOf?.(service)).find(Boolean);
  const hasSignIn = isChangeable && service.auth?.type === 'oauth' && !service.auth.isPerNode;
  const asksSignIn =
    cause &&
    (cause.code === 'sign_in_offered' ? service.isEditable : hasSignIn && SIGN_IN_CODES.has(cause.code));
  return (
    <Stack gap={4}>
      <Group gap="xs">
        <Chip tone={tone}>{label}</Chip>
        <Hint>{t('{count, plural, one {# tool} other {# tools}}', { count: service.toolCount })}</Hint>
      </Group>
      {needs.length > 0 && !service.isMissing && (
        <>
          <Text size="sm">{needs.map((need) => need.label).join(', ')}</Text>
          <GiveValuesButton service={service} />
        </>
      )}
      {cause && <Cause cause={cause} />}
      {isInUse && health.lastFailure && <Text size="sm">{explainFault(health.lastFailure)}</Text>}
      {isInUse && health.syncError && !cause && (
        <WarningText>
          {t.sentences(t('Its document can no longer be read.'), explainFault(health.syncError))}
        </WarningText>
      )}
      {isStarting && <Starting kind={kind} target={targetOf(service)} output={output.data?.lines ?? []} />}
      {service.isOverridden && (
        <Text size="sm">{t('The built-in service of this name is used in its place.')}</Text>
      )}
      {cause && service.isEditable && (
        <TrustButton
          fault={cause}
          onTrust={(trustedCertificate) => patchService(id, { trustedCertificate })}
        />
      )}
      {hasActions && isChangeable && !service.isMissing && kind.Actions && <kind.Actions service={service} />}
      {conversion && (
        <Button size="xs" w="fit-content" onClick={() => editService(service, conversion.values)}>
          {conversion.label}
        </Button>
      )}
      {asksSignIn && (
        <ActionButton
          size="xs"
          w="fit-content"
          action={() => signIn(service, { from: location.pathname + location.search })}
        >
          {t('Sign in')}
        </ActionButton>
      )}
      {hasSignIn &&
        isInUse &&
        (health.state === 'up' || (health.state === 'unknown' && service.syncedAt)) && (
          <Group gap={6}>
            <SmallActionButton action={() => signIn(service)}>{t('Sign in again')}</SmallActionButton>
            <SmallActionButton action={() => api.POST('/api/mcp-services/{id}/sign-out', byId(id))}>
              {t('Sign out')}
            </SmallActionButton>
          </Group>
        )}
    </Stack>
  );
}
