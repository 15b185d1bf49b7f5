import { Button, Card, Group, Select } from '@mantine/core';
import { MessagesSquare, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { ALL, api, byId, dataOf, refreshed, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { IconButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { Page, useUrlState } from '../../parts/page';
import { type Change, SidePanel } from './side-panel';
import { Thread } from './thread';

export default function ChatPage(): ReactNode {
  const [{ id }, setUrl] = useUrlState();
  const user = useUser();
  const provider = useQuery('get', '/api/chat-provider');
  const { items = [] } = useQuery('get', '/api/conversations', { params: { query: ALL } }).data ?? {};

  async function start(): Promise<void> {
    const nodes = await dataOf(
      api.GET('/api/mcp-servers', { params: { query: { limit: 1, ownerId: user.id } } }),
    );
    setUrl({
      id: (await dataOf(api.POST('/api/conversations', { body: { nodeId: nodes.items[0]?.id } }))).id,
    });
  }
  const remove = (chosen: string): void =>
    confirm(
      t('Delete this conversation?', '删除这个对话？'),
      t('Its messages are lost. Its node stays.', '其中的消息将丢失，节点会保留。'),
      t('Delete', '删除'),
      () => api.DELETE('/api/conversations/{id}', byId(chosen)).then(() => setUrl({ id: null })),
    );

  return (
    <Page
      title={t('Chat', '对话')}
      manual="chat.md"
      hint={t("Try a node's tools by typing, with no device.", '不需要设备，打字就能试用节点的工具。')}
    >
      <Loaded query={provider}>
        {({ baseUrl }) =>
          baseUrl ? (
            <>
              <Group gap="xs">
                <Select
                  flex="1 1 12rem"
                  aria-label={t('Conversation', '对话')}
                  placeholder={t('Earlier conversations', '历史对话')}
                  searchable
                  nothingFoundMessage={t('Nothing found', '没有找到')}
                  data={items.map((each) => ({
                    value: each.id,
                    label: each.title || t('Untitled', '未命名'),
                  }))}
                  value={id ?? null}
                  allowDeselect={false}
                  onChange={(chosen) => setUrl({ id: chosen })}
                />
                {id && (
                  <IconButton
                    icon={Trash2}
                    label={t('Delete this conversation', '删除这个对话')}
                    onClick={() => remove(id)}
                  />
                )}
                <ActionButton leftSection={<Plus size={16} />} action={start}>
                  {t('New conversation', '新对话')}
                </ActionButton>
              </Group>
              {id ? (
                <Conversation key={id} id={id} />
              ) : (
                <Card>
                  <Empty
                    icon={MessagesSquare}
                    text={t(
                      'Start a new conversation, or open an earlier one.',
                      '开始新对话，或打开历史对话。',
                    )}
                  />
                </Card>
              )}
            </>
          ) : user.isMember ? (
            <Card>
              <Empty
                icon={MessagesSquare}
                text={t(
                  'Chat needs a model that an admin lets members use.',
                  '对话需要管理员提供并允许成员使用的模型。',
                )}
              />
            </Card>
          ) : (
            <Card>
              <Empty
                icon={MessagesSquare}
                text={t(
                  'Chat needs a model. In Settings, choose a provider such as DeepSeek, Qwen or Ollama, and enter its key.',
                  '对话需要一个模型。请在“设置”中选择 DeepSeek、通义千问或 Ollama 等服务商并填写密钥。',
                )}
              >
                <Button component={Link} to="/settings">
                  {t('Set a provider', '设置服务商')}
                </Button>
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}

function Conversation({ id }: { id: string }): ReactNode {
  const conversation = useQuery('get', '/api/conversations/{id}', byId(id), { gcTime: 0 });
  const [pendingChanges, setPendingChanges] = useState(0);

  async function change(body: Change): Promise<Schemas['Conversation']> {
    setPendingChanges((count) => count + 1);
    try {
      const changed = await dataOf(api.PATCH('/api/conversations/{id}', { ...byId(id), body }));
      await refreshed();
      return changed;
    } finally {
      setPendingChanges((count) => count - 1);
    }
  }

  return (
    <Loaded query={conversation}>
      {(data) => (
        <div className="chat">
          <Thread conversation={data} isChanging={pendingChanges > 0} />
          <SidePanel conversation={data} change={change} />
        </div>
      )}
    </Loaded>
  );
}
