import { Checkbox, Group } from '@mantine/core';
import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { CopyButton } from '../../parts/buttons';
import { Json } from '../../parts/json';
import { Section } from '../../parts/page';
import { Subheading } from '../../parts/text';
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
    [t('A host that takes only a URL')]: `${url}?key=${secret}`,
    ...((mayChat || !key) && {
      [t('A chat app with an OpenAI base URL')]: `${location.origin}/openai/${node.id}/v1\n${secret}`,
    }),
  };

  return (
    <Section
      title={t("This node's tools in other programs")}
      manual="hosts-and-apps.md"
      hint={t('A key made here works for this node only. Revoke it in Settings.')}
      actions={
        !key && (
          <ActionButton leftSection={<KeyRound size={16} />} action={create}>
            {t('Create a key')}
          </ActionButton>
        )
      }
    >
      {!key && (
        <Checkbox
          label={t("The key may chat, which spends the chat provider's credit")}
          checked={mayChat}
          onChange={({ target }) => setMayChat(target.checked)}
        />
      )}
      {key && <Notice tone="warn">{t('The snippets now hold the key. It is shown only this once.')}</Notice>}
      {Object.entries(snippets).map(([title, text]) => (
        <div key={title}>
          <Group justify="space-between" mb={4}>
            <Subheading>{title}</Subheading>
            <CopyButton text={text} />
          </Group>
          <Json value={text} />
        </div>
      ))}
    </Section>
  );
}
