import { Button, Group, Select } from '@mantine/core';
import { MessagesSquare, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { ALL, api, byId, dataOf, refreshed, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { IconButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { EmptyCard, Loaded } from '../../parts/loaded';
import { Page, useUrlState } from '../../parts/page';
import { type Change, SidePanel } from './side-panel';
import { Thread } from './thread';

export default function Chat(): ReactNode {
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
    confirm(t('Delete this conversation?'), t('Its messages are lost. Its node stays.'), t('Delete'), () =>
      api.DELETE('/api/conversations/{id}', byId(chosen)).then(() => setUrl({ id: null })),
    );

  return (
    <Page title={t('Chat')} manual="chat.md" hint={t("Try a node's tools by typing, with no device.")}>
      <Loaded query={provider}>
        {({ baseUrl }) =>
          baseUrl ? (
            <>
              <Group gap="xs">
                <Select
                  flex="1 1 12rem"
                  aria-label={t('Conversation')}
                  placeholder={t('Earlier conversations')}
                  searchable
                  nothingFoundMessage={t('Nothing found')}
                  data={items.map((each) => ({
                    value: each.id,
                    label: each.title || t('Untitled'),
                  }))}
                  value={id ?? null}
                  onChange={(chosen) => setUrl({ id: chosen })}
                />
                {id && (
                  <IconButton
                    icon={Trash2}
                    label={t('Delete this conversation')}
                    onClick={() => remove(id)}
                  />
                )}
                <ActionButton leftSection={<Plus size={16} />} action={start}>
                  {t('New conversation')}
                </ActionButton>
              </Group>
              {id ? (
                <Conversation key={id} id={id} />
              ) : (
                <EmptyCard
                  icon={MessagesSquare}
                  text={t('Start a new conversation, or open an earlier one.')}
                />
              )}
            </>
          ) : user.isMember ? (
            <EmptyCard icon={MessagesSquare} text={t('Chat needs a model that an admin lets members use.')} />
          ) : (
            <EmptyCard
              icon={MessagesSquare}
              text={t(
                'Chat needs a model. In Settings, choose a provider such as DeepSeek, Qwen or Ollama, and enter its key.',
              )}
            >
              <Button component={Link} to="/settings">
                {t('Set a provider')}
              </Button>
            </EmptyCard>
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
