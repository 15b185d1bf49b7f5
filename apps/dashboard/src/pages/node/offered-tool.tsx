import { Badge, Button, Code, Group, Text } from '@mantine/core';
import { Braces, Pin } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ALL, api, dataOf, refreshed, type Schemas } from '../../api/client';
import { report } from '../../api/explain';
import { isBehindSearch, type Origin, useTool } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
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
              ≈ {origin.tokens} tokens
              {isBehindSearch(origin) && t(' · behind the search', ' · 由搜索提供')}
            </Text>
          )}
          {origin && origin.originalName !== name && (
            <Text size="xs" c="dimmed">
              {t('renamed from', '原名')} <Code>{origin.originalName}</Code>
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
          label={t(`Definition of ${name}`, `${name} 的定义`)}
          onClick={() => openDialog(name, () => <Definition nodeId={nodeId} name={name} />)}
        />
        {onTry && (
          <Button
            size="xs"
            variant="default"
            aria-label={t(`Try ${name}`, `试用 ${name}`)}
            onClick={() => onTry(name)}
          >
            {t('Try', '试用')}
          </Button>
        )}
      </Group>
    </Group>
  );
}

export const notOffered = (name = ''): string =>
  t(`This node does not offer ${name} now.`, `这个节点目前不提供 ${name}。`);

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
      label={t(`Pin ${origin.name} to the list`, `把 ${origin.name} 置顶到列表`)}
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
