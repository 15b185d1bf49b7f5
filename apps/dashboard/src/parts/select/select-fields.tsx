import { SimpleGrid, Stack, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useId, useMemo } from 'react';
import { fieldOf, readSelect, writeSelect } from '../../../../../src/contracts/select-fields';
import { api, dataOf, type Schemas } from '../../api/client';
import { language, t } from '../../language';
import { Json } from '../json';
import { Loaded } from '../loaded';
import { Subheading } from '../text';
import { Notice } from '../tone';
import { FieldTree } from './field-tree';

interface Props {
  result: Schemas['CallResult'];
  select: string;
  onChange: (select: string) => void;
  error?: ReactNode;
}

const SHOWN_CHARACTERS = 1000;

function useSelection(result: Props['result'], select: string): UseQueryResult<Schemas['Selection']> {
  return useQuery({
    queryKey: ['selection', '', useId(), select],
    queryFn: () => dataOf(api.POST('/api/select', { body: { result, select, language: language() } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/** Writes a `select` by ticking the fields of a result. For another result, give it another key. */
export function SelectFields(props: Props): ReactNode {
  return (
    <Loaded query={useSelection(props.result, '')}>
      {({ source }) => <Editor {...props} source={source} />}
    </Loaded>
  );
}

function Editor({ result, source, select, onChange, error }: Props & { source: unknown }): ReactNode {
  const root = useMemo(() => fieldOf(source), [source]);
  const ticked = useMemo(() => readSelect(root, select), [root, select]);
  const [settled] = useDebouncedValue(select, 200);
  const selection = useSelection(result, settled);
  return (
    <>
      <Text size="sm">
        {root.children.length === 0
          ? t('This result is not JSON, or has no fields to choose from.')
          : t(
              'Tick what the model needs. Voice and chat then get only that. With nothing ticked, they get everything.',
            )}
      </Text>
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: 'start' }}>
        <FieldTree
          field={root}
          ticked={ticked ?? new Set()}
          onChange={(ids) => onChange(writeSelect(root, ids))}
        />
        <Stack gap="xs">
          <Textarea
            label={t('Expression')}
            description={
              ticked
                ? t('JMESPath. You can also write your own.')
                : t('This one does not come from the fields shown. A tick replaces it.')
            }
            maxRows={6}
            spellCheck={false}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
            value={select}
            error={error}
            onChange={({ target }) => onChange(target.value)}
          />
          <Loaded query={selection}>{(data) => <Preview {...data} />}</Loaded>
        </Stack>
      </SimpleGrid>
    </>
  );
}

const Preview = ({ text, bytesBefore, bytesAfter, problem }: Schemas['Selection']): ReactNode => (
  <>
    <Subheading role="status">
      {t('{bytesBefore} bytes before, {bytesAfter} after.', { bytesBefore, bytesAfter })}
    </Subheading>
    {problem && (
      <Notice tone="warn">{t.sentences(t('The model would get the whole result.'), problem)}</Notice>
    )}
    <Json value={text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text} />
  </>
);
