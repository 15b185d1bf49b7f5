import { Anchor, Button, FileButton, Stack, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { isSearch } from '../../../../../src/contracts/pasted';
import { explainFault, report } from '../../api/explain';
import type { Holder } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { Form } from '../../parts/form';
import { Rows } from '../../parts/page';
import { Notice } from '../../parts/tone';
import { readDocument } from '../service/web/document-file';
import { type Choosing, type Drafts, Option, readDrafts } from './choice';
import { OwnServices, Templates } from './search-results';

interface Props extends Choosing {
  holder?: Holder;
  text: string;
  onText: (text: string) => void;
}

/** Takes a search or a paste. The registry is asked only when a search is sent. */
export function ServiceBox({ holder, text, onText, onChoose }: Props): ReactNode {
  const [sent, setSent] = useState<{ text: string; drafts?: Drafts }>();
  const { isAdmin } = useUser();
  const form = useForm({ initialValues: {} });
  const query = isSearch(text.trim()) ? text.trim() : undefined;
  const drafts = sent?.text === text ? sent.drafts : undefined;

  async function read(given: string): Promise<void> {
    const found = await readDrafts(given);
    const [draft, ...others] = found.items;
    if (draft && others.length + found.problems.length + found.addressCount === 0)
      return onChoose({ kind: 'draft', text: given, index: 0, draft, warnings: found.warnings });
    onText(given);
    setSent({ text: given, drafts: found });
  }

  const submit = async (): Promise<void> => (query === undefined ? read(text) : setSent({ text }));
  const upload = (
    <FileButton onChange={(file) => file && report(readDocument(file).then(read))}>
      {(props) => (
        <Button variant="subtle" {...props}>
          {t('Choose a file', '选择文件')}
        </Button>
      )}
    </FileButton>
  );

  const linkToForm = (transport: 'auto' | 'web' | 'stdio', label: string): ReactNode => (
    <Anchor
      component="button"
      inherit
      underline="always"
      onClick={() => onChoose({ kind: 'form', transport })}
    >
      {label}
    </Anchor>
  );

  return (
    <>
      <Form
        form={form}
        submit={query === undefined ? t('Next', '下一步') : t('Search', '搜索')}
        onSubmit={submit}
        actions={upload}
      >
        <Textarea
          label={t('What should it be able to do?', '想让它会做什么？')}
          description={
            !isAdmin
              ? t(
                  "Search, or paste a service's URL or config, a curl command or an OpenAPI document.",
                  '可以搜索，也可以粘贴服务的网址、配置、curl 命令或 OpenAPI 文档。',
                )
              : t(
                  "Search, or paste a service's URL, command, config or README, a curl command or an OpenAPI document.",
                  '可以搜索，也可以粘贴服务的网址、命令、配置、说明文档、curl 命令或 OpenAPI 文档。',
                )
          }
          placeholder={t('weather', '天气')}
          autosize
          maxRows={8}
          autoFocus
          data-autofocus
          spellCheck={false}
          autoCapitalize="none"
          value={text}
          onChange={({ target }) => onText(target.value)}
          onKeyDown={(event) => {
            if (
              event.key !== 'Enter' ||
              event.shiftKey ||
              event.nativeEvent.isComposing ||
              text.includes('\n')
            )
              return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      </Form>
      <Stack mt="md" gap="sm">
        {drafts && <DraftList text={text} drafts={drafts} onChoose={onChoose} />}
        {query !== undefined && holder && <OwnServices {...{ holder, query, onChoose }} />}
        {query !== undefined && <Templates query={query} isSent={sent?.text === text} onChoose={onChoose} />}
        <Text size="sm" c="dimmed">
          {t('Or fill in every field yourself, for ', '也可以手动填写：')}
          {linkToForm('auto', t('a URL', '网址服务'))}
          {isAdmin ? t(', ', '、') : t(' or ', '或')}
          {linkToForm('web', t('a web API', 'Web 接口'))}
          {isAdmin && t(' or ', '或')}
          {isAdmin && linkToForm('stdio', t('a program', '本地程序'))}
        </Text>
      </Stack>
    </>
  );
}

function DraftList({
  text,
  drafts,
  onChoose,
}: { drafts: Drafts } & Pick<Props, 'text' | 'onChoose'>): ReactNode {
  const { items, problems, warnings, addressCount } = drafts;
  return (
    <>
      {problems.slice(0, 20).map(({ entry, error }, index) => (
        <Notice key={index} tone="bad">
          <b>{entry}</b>: {explainFault(error)}
        </Notice>
      ))}
      {addressCount > 0 && (
        <Notice tone="warn">
          {t(
            'It holds endpoint addresses. An import makes nodes of them.',
            '其中含有接入点地址，导入后会成为节点。',
          )}
        </Notice>
      )}
      {items.length > 0 && (
        <Rows header={t('Choose one', '请选择一个')}>
          {items.slice(0, 100).map((draft, index) => (
            <Option
              key={index}
              name={draft.name}
              about={draft.target}
              onClick={() => onChoose({ kind: 'draft', text, index, draft, warnings })}
            />
          ))}
        </Rows>
      )}
      {(addressCount > 0 || new Set(items.map(({ name }) => name)).size > 1) && (
        <Button variant="default" w="fit-content" onClick={() => onChoose({ kind: 'import' })}>
          {t('Import all of it', '全部导入')}
        </Button>
      )}
    </>
  );
}
