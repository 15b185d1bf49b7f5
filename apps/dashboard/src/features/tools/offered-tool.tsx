import { Badge, Button, Code, Group, Text } from '@mantine/core';
import { Braces, Pin } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ALL, api, dataOf, refreshed, type Schemas } from '../../api/client';
import { report } from '../../api/explain';
import { isBehindSearch, type Origin, useTool } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { rich, t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { openDialog } from '../../parts/dialogs';
import { Json } from '../../parts/json';

/** A built-in tool has no origin. */
export interface Offered extends Pick<Schemas['Tool'], 'name' | 'description'> {
  origin?: Origin;
}

interface Props extends Offered {
  nodeId: string;
  onTry?: (tool: string) => void;
}

export function OfferedTool({ nodeId, name, description, origin, onTry }: Props): ReactNode {
  return (
    <Group gap={4} justify="flex-end">
      <div style={{ flex: '1 1 14rem' }}>
        <Group gap={6}>
          <Text ff="monospace" fw={600} size="sm">
            {name}
          </Text>
          <Badge>{origin?.serviceName ?? 'Switchboard'}</Badge>
          {origin && (
            <Text size="xs" c="dimmed">
              {t('≈ {tokens} tokens', { tokens: origin.tokens })}
              {isBehindSearch(origin) && ` · ${t('behind the search')}`}
            </Text>
          )}
          {origin && origin.originalName !== name && (
            <Text size="xs" c="dimmed">
              {rich('renamed from {name}', { name: <Code>{origin.originalName}</Code> })}
            </Text>
          )}
        </Group>
        <Text size="sm" c="dimmed" lineClamp={2}>
          {description}
        </Text>
      </div>
      <Group gap={4} wrap="nowrap">
        {origin && <PinButton nodeId={nodeId} origin={origin} />}
        <IconButton
          icon={Braces}
          label={t('Definition of {name}', { name })}
          onClick={() => openDialog(name, () => <Definition nodeId={nodeId} name={name} />)}
        />
        {onTry && (
          <Button
            size="xs"
            variant="default"
            aria-label={t('Try {name}', { name })}
            onClick={() => onTry(name)}
          >
            {t('Try')}
          </Button>
        )}
      </Group>
    </Group>
  );
}

export const notOffered = (name = ''): string => t('This node does not offer {name} now.', { name });

function Definition({ nodeId, name }: Pick<Props, 'nodeId' | 'name'>): ReactNode {
  const tool = useTool(nodeId, name);
  return <Json value={tool ?? (tool === null ? '…' : notOffered(name))} />;
}

function PinButton({ nodeId, origin }: { nodeId: string; origin: Origin }): ReactNode {
  const [asked, setAsked] = useState<boolean>();
  if (!useUser().mayAct) return null;
  const isPinned = asked ?? origin.isPinned;
  function toggle(): void {
    if (asked !== undefined) return;
    setAsked(!isPinned);
    const saving = lastPin.then(() => savePin(nodeId, origin, !isPinned));
    lastPin = saving.catch(() => {});
    report(saving.then(refreshed).finally(() => setAsked(undefined)));
  }
  return (
    <IconButton
      icon={Pin}
      label={t('Pin {name} to the list', { name: origin.name })}
      variant={isPinned ? 'filled' : 'subtle'}
      aria-pressed={isPinned}
      onClick={toggle}
    />
  );
}

/** A binding's pins are one field, so quick clicks are saved one after another. */
let lastPin = Promise.resolve();

async function savePin(id: string, { serviceId, originalName }: Origin, isPinned: boolean): Promise<void> {
  const { items } = await dataOf(
    api.GET('/api/mcp-servers/{id}/bindings', { params: { path: { id }, query: ALL } }),
  );
  const binding = items.find((each) => each.serviceId === serviceId);
  // Without a binding, the gateway says that it has gone.
  const { id: bindingId = serviceId, overrides = {} } = binding ?? {};
  await api.PATCH('/api/mcp-servers/{id}/bindings/{bindingId}', {
    params: { path: { id, bindingId } },
    body: {
      overrides: {
        ...overrides,
        [originalName]: { ...overrides[originalName], isPinned: isPinned || undefined },
      },
      expected: { overrides },
    },
  });
}
