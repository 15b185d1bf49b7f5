import { Anchor, Button, FileButton, Stack, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { isSearch } from '../../../../../../src/contracts/pasted';
import { explainFault, report } from '../../../api/explain';
import type { NodeOrProfile } from '../../../api/node-queries';
import { useUser } from '../../../api/user';
import { rich, t } from '../../../language';
import { Form, isSendKey } from '../../../parts/form';
import { Rows } from '../../../parts/page';
import { Hint } from '../../../parts/text';
import { Notice } from '../../../parts/tone';
import { readDocument } from '../document-file';
import { kindOf, KINDS } from '../kinds';
import { type Choosing, type Drafts, Option, readDrafts } from './choice';
import { KindOffers } from './kind-offers';
import { OwnServices, Templates } from './search-results';

interface Props extends Choosing {
  nodeOrProfile?: NodeOrProfile;
  text: string;
  onText: (text: string) => void;
}

/** Takes a search or a paste. The registry is asked only when a search is sent. */
export function ServiceBox({ nodeOrProfile, text, onText, onChoose }: Props): ReactNode {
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
          {t('Choose a file')}
        </Button>
      )}
    </FileButton>
  );

  return (
    <>
      <Form
        form={form}
        submit={query === undefined ? t('Next') : t('Search')}
        onSubmit={submit}
        actions={upload}
      >
        <Textarea
          label={t('What should it be able to do?')}
          description={
            !isAdmin
              ? t("Search, or paste a service's URL or config, a curl command or an OpenAPI document.")
              : t(
                  "Search, or paste a service's URL, command, config or README, a curl command or an OpenAPI document.",
                )
          }
          placeholder={t('weather')}
          maxRows={8}
          autoFocus
          data-autofocus
          spellCheck={false}
          autoCapitalize="none"
          value={text}
          onChange={({ target }) => onText(target.value)}
          onKeyDown={(event) => {
            if (!isSendKey(event) || text.includes('\n')) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      </Form>
      <Stack mt="md" gap="sm">
        {drafts && <DraftList text={text} drafts={drafts} onChoose={onChoose} />}
        {query !== undefined && nodeOrProfile && <OwnServices {...{ nodeOrProfile, query, onChoose }} />}
        {query !== undefined && <KindOffers {...{ query, onChoose }} />}
        {query !== undefined && <Templates query={query} isSent={sent?.text === text} onChoose={onChoose} />}
        <Hint>
          {rich('Or fill in every field yourself, for {kinds}', { kinds: <FormLinks onChoose={onChoose} /> })}
        </Hint>
      </Stack>
    </>
  );
}

/** A link to the empty form of each kind that this user may add, joined as "a, b or c". */
function FormLinks({ onChoose }: Choosing): ReactNode {
  const { isAdmin } = useUser();
  const transports = new Map(
    KINDS.flatMap(({ addLabel, isAdminOnly, transports: [first] }) =>
      addLabel && (isAdmin || !isAdminOnly) ? [[addLabel(), first]] : [],
    ),
  );
  const parts = new Intl.ListFormat(t.locale, { type: 'disjunction' }).formatToParts(transports.keys());
  return parts.map(({ value }) => {
    const transport = transports.get(value);
    return transport ? (
      <Anchor
        key={value}
        component="button"
        inherit
        underline="always"
        onClick={() => onChoose({ kind: 'form', transport })}
      >
        {value}
      </Anchor>
    ) : (
      value
    );
  });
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
        <Notice tone="warn">{t('It holds endpoint addresses. An import makes nodes of them.')}</Notice>
      )}
      {items.length > 0 && (
        <Rows header={t('Choose one')}>
          {items.slice(0, 100).map((draft, index) => {
            const { badge = false, about = draft.target } = kindOf(draft).choiceOf?.(draft) ?? {};
            return (
              <Option
                key={index}
                name={draft.name}
                badges={[badge]}
                about={about}
                onClick={() => onChoose({ kind: 'draft', text, index, draft, warnings })}
              />
            );
          })}
        </Rows>
      )}
      {(addressCount > 0 || new Set(items.map(({ name }) => name)).size > 1) && (
        <Button variant="default" w="fit-content" onClick={() => onChoose({ kind: 'import' })}>
          {t('Import all of it')}
        </Button>
      )}
    </>
  );
}
