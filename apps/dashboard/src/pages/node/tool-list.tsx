import { Badge, Button, Code, Group, Text } from '@mantine/core';
import { Braces, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { useToolset } from '../../api/node-queries';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { openDialog } from '../../parts/dialogs';
import { Json } from '../../parts/json';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';

export const NoTools = (): ReactNode => (
  <Empty
    icon={Wrench}
    text={t(
      'No tools yet. They appear once a bound service is switched on and working.',
      '还没有工具。绑定的服务启用并正常工作后，工具会显示在这里。',
    )}
  />
);

export function ToolList({ nodeId, onTry }: { nodeId: string; onTry?: (tool: string) => void }): ReactNode {
  const toolset = useToolset(nodeId);
  return (
    <Loaded query={toolset}>
      {({ tools, origins }) =>
        tools.length === 0 ? (
          <NoTools />
        ) : (
          <Rows>
            {tools.map((tool) => {
              const origin = origins.find(({ name }) => name === tool.name);
              return (
                <Group key={tool.name} wrap="nowrap" gap={4}>
                  <div style={{ flex: 1 }}>
                    <Group gap={6}>
                      <Text ff="monospace" fw={600} size="sm">
                        {tool.name}
                      </Text>
                      <Badge>{origin?.serviceName ?? 'Switchboard'}</Badge>
                      {origin && (
                        <Text size="xs" c="dimmed">
                          ≈ {origin.tokens} tokens
                        </Text>
                      )}
                      {origin && origin.originalName !== tool.name && (
                        <Text size="xs" c="dimmed">
                          {t('renamed from', '原名')} <Code>{origin.originalName}</Code>
                        </Text>
                      )}
                    </Group>
                    <Text size="sm" c="dimmed" lineClamp={2}>
                      {tool.description}
                    </Text>
                  </div>
                  <IconButton
                    icon={Braces}
                    label={t(`Definition of ${tool.name}`, `${tool.name} 的定义`)}
                    onClick={() => openDialog(tool.name, () => <Json value={tool} />)}
                  />
                  {onTry && (
                    <Button
                      size="xs"
                      variant="default"
                      aria-label={t(`Try ${tool.name}`, `试用 ${tool.name}`)}
                      onClick={() => onTry(tool.name)}
                    >
                      {t('Try', '试用')}
                    </Button>
                  )}
                </Group>
              );
            })}
          </Rows>
        )
      }
    </Loaded>
  );
}
