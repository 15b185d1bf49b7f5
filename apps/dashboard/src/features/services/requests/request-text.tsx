import { Group, Select, Stack, Textarea, type TextareaProps, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { METHODS, parseBody, parseQuery, type WebRequest } from '../../../../../../src/contracts/web-request';
import { t } from '../../../language';
import { asText } from '../../../parts/argument-field';
import { isSame } from '../../../parts/json';

export interface RequestProps {
  request: WebRequest;
  onChange: (request: WebRequest) => void;
}

const pairsIn = (text: string, separator: string): [string, string][] =>
  text.split('\n').flatMap((line): [string, string][] => {
    const [name = '', ...rest] = line.split(separator);
    return name.trim() ? [[name.trim(), rest.join(separator).trim()]] : [];
  });

const linesOf = (record: object | undefined, separator: string): string =>
  Object.entries(record ?? {})
    .flatMap(([name, value]) => [value].flat().map((item) => name + separator + asText(item)))
    .join('\n');

/** What is typed stays as it is typed, for as long as it means the value. */
function ValueArea<Value>({
  value,
  shown,
  parse,
  onChange,
  ...props
}: Omit<TextareaProps, 'value' | 'onChange'> & {
  value: Value;
  shown: string;
  parse: (text: string) => Value;
  onChange: (value: Value) => void;
}): ReactNode {
  const [typed, setTyped] = useState(shown);
  return (
    <Textarea
      maxRows={12}
      spellCheck={false}
      {...props}
      value={isSame(parse(typed), value) ? typed : shown}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(parse(target.value));
      }}
    />
  );
}

/** Every field of a request, as text. */
export function RequestText({ request, onChange }: RequestProps): ReactNode {
  const { method, path, query, headers, body, select, failsWhen } = request;
  const set = (fields: Partial<WebRequest>): void => onChange({ ...request, ...fields });
  return (
    <Stack gap="xs" mt="xs">
      <Group gap="xs" wrap="nowrap" align="flex-end">
        <Select
          label={t('Method')}
          w={110}
          flex="none"
          data={METHODS}
          value={method}
          onChange={(chosen) => set({ method: chosen as WebRequest['method'] })}
        />
        <TextInput
          label={t('Path')}
          placeholder="/weather/{{arg.city}}"
          flex={1}
          spellCheck={false}
          value={path}
          onChange={({ target }) => set({ path: target.value })}
        />
      </Group>
      <ValueArea
        label={t('Query, one parameter on each line')}
        description={t(
          "In any value, '{{arg.NAME}}' stands for what the model supplies, and *** for a stored secret.",
        )}
        placeholder="days={{arg.days}}"
        value={query}
        shown={linesOf(query, '=')}
        parse={(text) => parseQuery(new URLSearchParams(pairsIn(text, '=')).toString())}
        onChange={(value) => set({ query: value })}
      />
      <ValueArea
        label={t('Its own headers, one on each line')}
        value={headers}
        shown={linesOf(headers, ': ')}
        parse={(text) => Object.fromEntries(pairsIn(text, ':'))}
        onChange={(value) => set({ headers: value })}
      />
      <ValueArea
        label={t('Body')}
        value={body}
        shown={typeof body === 'string' ? body : (JSON.stringify(body, null, 2) ?? '')}
        parse={(text) => (text.trim() ? parseBody(text) : undefined)}
        onChange={(value) => set({ body: value })}
      />
      <TextInput
        label={t('It has failed when')}
        description={t('JMESPath, for an API that reports a failure inside HTTP 200.')}
        placeholder="code != `0`"
        spellCheck={false}
        value={failsWhen ?? ''}
        onChange={({ target }) => set({ failsWhen: target.value || undefined })}
      />
      <TextInput
        label={t('What is kept of the answer')}
        placeholder="JMESPath"
        spellCheck={false}
        value={select ?? ''}
        onChange={({ target }) => set({ select: target.value || undefined })}
      />
    </Stack>
  );
}
