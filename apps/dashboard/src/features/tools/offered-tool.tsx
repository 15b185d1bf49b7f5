import { Badge, Code, Group } from '@mantine/core';
import { Braces, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { ALL, api, dataOf, type Schemas } from '../../api/client';
import { isBehindSearch, type Origin, useTool } from '../../api/node-queries';
import { patchBinding } from '../../api/patch';
import { useUser } from '../../api/user';
import { rich, t } from '../../language';
import { useAction } from '../../parts/actions';
import { IconButton, SmallButton } from '../../parts/buttons';
import { openDialog } from '../../parts/dialogs';
import { Json } from '../../parts/json';
import { Caption, Hint, ToolName } from '../../parts/text';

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
          <ToolName>{name}</ToolName>
          <Badge>{origin?.serviceName ?? 'Switchboard'}</Badge>
          {origin && (
            <Caption>
              {t('≈ {tokens} tokens', { tokens: origin.tokens })}
              {isBehindSearch(origin) && ` · ${t('behind the search')}`}
            </Caption>
          )}
          {origin && origin.originalName !== name && (
            <Caption>{rich('renamed from {name}', { name: <Code>{origin.originalName}</Code> })}</Caption>
          )}
        </Group>
        <Hint lineClamp={2}>{description}</Hint>
      </div>
      <Group gap={4} wrap="nowrap">
        {origin && <PinButton nodeId={nodeId} origin={origin} />}
        <IconButton
          icon={Braces}
          label={t('Definition of {name}', { name })}
          onClick={() => openDialog(name, () => <Definition nodeId={nodeId} name={name} />)}
        />
        {onTry && (
          <SmallButton aria-label={t('Try {name}', { name })} onClick={() => onTry(name)}>
            {t('Try')}
          </SmallButton>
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
  const [asked, ask] = useAction((isPinned) => {
    const saving = lastPin.then(() => savePin(nodeId, origin, isPinned));
    lastPin = saving.catch(() => {});
    return saving;
  });
  if (!useUser().mayAct) return null;
  const isPinned = asked ?? origin.isPinned;
  return (
    <IconButton
      icon={Pin}
      label={t('Pin {name} to the list', { name: origin.name })}
      variant={isPinned ? 'filled' : 'subtle'}
      aria-pressed={isPinned}
      onClick={() => ask(!isPinned)}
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
  // If the binding has been removed, send the request anyway, so that the gateway's error is shown.
  const { id: bindingId = serviceId, overrides = {} } = binding ?? {};
  const override = { ...overrides[originalName], isPinned: isPinned || undefined };
  await patchBinding({ nodeId: id }, bindingId, {
    overrides: { ...overrides, [originalName]: override },
    expected: { overrides },
  });
}
