import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type DeviceKind, namesOfKinds } from '../../../../../src/contracts/devices';
import { api, dataOf, type Schemas } from '../../api/client';
import { useBindings } from '../../api/node-queries';
import { patchBinding } from '../../api/patch';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';

/** For a call that was refused for its kind of device: allows that kind on this one node. */
export function AllowKinds({ call, kinds }: { call: Schemas['Call']; kinds: DeviceKind[] }): ReactNode {
  const { nodeId, nodeName, serviceId } = call;
  const binding = useBindings({ nodeId }).data?.items.find((each) => each.serviceId === serviceId);
  if (!binding) return null;
  const { id, source, devices } = binding;
  const names = namesOfKinds(kinds, t);
  if (!devices || kinds.every((kind) => devices.allowed.includes(kind)))
    return <Text size="sm">{t('{nodeName} may now control: {names}.', { nodeName, names })}</Text>;

  const allow = async (): Promise<unknown> => {
    const params = { path: { id: nodeId, bindingId: id } };
    const own =
      source === 'profile'
        ? await dataOf(api.POST('/api/mcp-servers/{id}/bindings/{bindingId}/customise', { params }))
        : binding;
    const allowed = [...new Set([...devices.allowed, ...kinds])];
    return patchBinding({ nodeId }, own.id, { devices: { ...devices, allowed }, expected: { devices } });
  };
  return (
    <ActionButton
      variant="default"
      h="auto"
      py={8}
      styles={{ label: { whiteSpace: 'normal' } }}
      action={allow}
    >
      {t('Allow {names} on {nodeName}', { names, nodeName })}
    </ActionButton>
  );
}
