import { Checkbox, Group, Text } from '@mantine/core';
import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { CopyButton } from '../../parts/buttons';
import { Json } from '../../parts/json';
import { Section } from '../../parts/page';
import { Notice } from '../../parts/tone';

export function HostsTab({ node }: { node: Schemas['Node'] }): ReactNode {
  const [key, setKey] = useState<string>();
  const [mayChat, setMayChat] = useState(false);
  const create = async (): Promise<void> =>
    setKey(
      (await dataOf(api.POST('/api/keys', { body: { name: node.name, nodeId: node.id, mayChat } }))).key,
    );

  const url = `${location.origin}/mcp/${node.id}`;
  const secret = key ?? 'YOUR_KEY';
  const server = { type: 'http', url, headers: { Authorization: `Bearer ${secret}` } };
  const snippets = {
    'VS Code (.vscode/mcp.json)': JSON.stringify({ servers: { switchboard: server } }, null, 2),
    'Cursor, Cherry Studio': JSON.stringify({ mcpServers: { switchboard: server } }, null, 2),
    'Claude Code': `claude mcp add --transport http switchboard ${url} --header "Authorization: Bearer ${secret}"`,
    [t('A host that takes only a URL', '只能填写网址的客户端')]: `${url}?key=${secret}`,
    ...((mayChat || !key) && {
      [t('A chat app with an OpenAI base URL', '支持 OpenAI 接口地址的聊天应用')]:
        `${location.origin}/openai/${node.id}/v1\n${secret}`,
    }),
  };

  return (
    <Section
      title={t("This node's tools in other programs", '在其他程序中使用这个节点的工具')}
      manual="hosts-and-apps.md"
      hint={t(
        'A key made here works for this node only. Revoke it in Settings.',
        '这里创建的密钥只对这个节点有效，可在“设置”中撤销。',
      )}
      actions={
        !key && (
          <ActionButton leftSection={<KeyRound size={16} />} action={create}>
            {t('Create a key', '创建密钥')}
          </ActionButton>
        )
      }
    >
      {!key && (
        <Checkbox
          label={t(
            "The key may chat, which spends the chat provider's credit",
            '允许这个密钥聊天，这会消耗模型服务的额度',
          )}
          checked={mayChat}
          onChange={({ target }) => setMayChat(target.checked)}
        />
      )}
      {key && (
        <Notice tone="warn">
          {t(
            'The snippets now hold the key. It is shown only this once.',
            '下面的片段已包含密钥，密钥只显示这一次。',
          )}
        </Notice>
      )}
      {Object.entries(snippets).map(([title, text]) => (
        <div key={title}>
          <Group justify="space-between" mb={4}>
            <Text size="sm" fw={600}>
              {title}
            </Text>
            <CopyButton text={text} />
          </Group>
          <Json value={text} />
        </div>
      ))}
    </Section>
  );
}
