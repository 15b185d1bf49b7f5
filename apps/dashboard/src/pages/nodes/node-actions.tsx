import { ActionIcon, Button, Group, Menu } from '@mantine/core';
import {
  Cable,
  EllipsisVertical,
  Layers,
  Pencil,
  Play,
  Power,
  RotateCw,
  Trash2,
  UserRoundPen,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useMatch, useNavigate } from 'react-router';
import { ALL, api, byId, dataOf, type Schemas } from '../../api/client';
import { report } from '../../api/explain';
import { useProfiles } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { count, t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { HandOver } from './hand-over';
import { NodeForm } from './node-form';
import { ProfileForm } from './profile-form';

/** For the question before nodes are deleted: a sentence on the API keys that go with them, if there are any. */
export async function keysOf(nodeIds: string[]): Promise<string> {
  const { items } = await dataOf(api.GET('/api/keys', { params: { query: ALL } }));
  const ids = new Set<string | null>(nodeIds);
  const amount = items.filter(({ nodeId }) => ids.has(nodeId)).length;
  return amount
    ? t(` This also revokes ${count(amount, 'API key')}.`, `同时会撤销 ${amount} 个 API 密钥。`)
    : '';
}

export function NodeActions({ node }: { node: Schemas['Node'] }): ReactNode {
  const navigate = useNavigate();
  const isOnItsPage = useMatch('/nodes/:id');
  const { isAdmin, mayAct, hasSeveralUsers } = useUser();
  const profiles = useProfiles();
  if (!mayAct) return null;
  const { id, name } = node;
  // Another's profile may bind services that are not shared, which a copy could not hold.
  const mayMakeProfile =
    isAdmin ||
    !node.profileId ||
    profiles.some((each) => each.id === node.profileId && each.ownerId === node.ownerId);
  const act = (action: 'enable' | 'disable' | 'restart'): void =>
    report(api.POST(`/api/mcp-servers/{id}/${action}`, byId(id)));
  const toggle = (): void => act(node.isEnabled ? 'disable' : 'enable');
  const label = node.isEnabled ? t(`Disable ${name}`, `停用 ${name}`) : t(`Enable ${name}`, `启用 ${name}`);
  const edit = (): void =>
    openDialog(t('Edit node', '编辑节点'), (close) => <NodeForm node={node} onSaved={close} />);

  async function askToDelete(): Promise<void> {
    const { items } = await dataOf(api.GET('/api/mcp-servers/{id}/bindings', byId(id)));
    const services = items.map(({ service }) => service.name);
    confirm(
      t(`Delete ${name}?`, `删除 ${name}？`),
      (services.length
        ? t(
            `Its agent loses the tools of ${services.join(', ')}. The services themselves stay.`,
            `它的智能体将失去 ${services.join('、')} 的工具，这些服务本身会保留。`,
          )
        : t('No service is bound to it.', '它没有绑定任何服务。')) + (await keysOf([id])),
      t('Delete', '删除'),
      () => api.DELETE('/api/mcp-servers/{id}', byId(id)).then(() => isOnItsPage && navigate('/nodes')),
    );
  }

  return (
    <Group gap={4} wrap="nowrap">
      {isOnItsPage && !node.isEnabled ? (
        <Button leftSection={<Play size={16} />} aria-label={label} onClick={toggle}>
          {t('Enable', '启用')}
        </Button>
      ) : (
        <IconButton
          variant={node.isEnabled ? 'light' : 'filled'}
          icon={node.isEnabled ? Power : Play}
          label={label}
          onClick={toggle}
        />
      )}
      <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
        <Menu.Target>
          <ActionIcon variant="subtle" size="lg" aria-label={t(`More for ${name}`, `${name} 的更多操作`)}>
            <EllipsisVertical size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {!isOnItsPage && (
            <Menu.Item leftSection={<Cable size={16} />} component={Link} to={`/nodes/${id}`}>
              {t('Services and tools', '服务和工具')}
            </Menu.Item>
          )}
          <Menu.Item leftSection={<Pencil size={16} />} onClick={edit}>
            {t('Edit', '编辑')}
          </Menu.Item>
          {mayMakeProfile && (
            <Menu.Item
              leftSection={<Layers size={16} />}
              onClick={() =>
                openDialog(t('Make a profile', '新建方案'), (close) => (
                  <ProfileForm from={node} onSaved={close} />
                ))
              }
            >
              {t('Make a profile from this node', '用此节点新建方案')}
            </Menu.Item>
          )}
          {isAdmin && hasSeveralUsers && (
            <Menu.Item
              leftSection={<UserRoundPen size={16} />}
              onClick={() =>
                openDialog(t(`Hand over ${name}`, `转交 ${name}`), (close) => (
                  <HandOver node={node} onDone={close} />
                ))
              }
            >
              {t('Hand over', '转交')}
            </Menu.Item>
          )}
          <Menu.Item
            leftSection={<RotateCw size={16} />}
            disabled={!node.isEnabled}
            onClick={() => act('restart')}
          >
            {t('Reconnect', '重新连接')}
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 size={16} />} color="red" onClick={() => report(askToDelete())}>
            {t('Delete', '删除')}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
}
