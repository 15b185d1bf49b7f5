import { MultiSelect, TagsInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { listIn, textOf } from '../../../../src/contracts/json';
import { t } from '../language';
import { parseJson } from './json';

interface Props {
  /** The list as JSON, or an empty text. */
  value?: string;
  onChange: (json: string) => void;
  itemType?: unknown;
  /** The items to choose from, each with its words. */
  options: Map<unknown, string>;
  placeholder?: string;
}

/** A list of plain values, which are chosen or typed one by one. */
export function ListArgument({
  value = '',
  onChange,
  itemType,
  options,
  placeholder,
  ...props
}: Props): ReactNode {
  const list = listIn(parseJson(value));
  const known = new Map([...list, ...options.keys()].map((item) => [textOf(item), item]));
  function itemsIn(text: string): unknown[] {
    if (known.has(text)) return [known.get(text)];
    const parsed = parseJson(text);
    // A whole list may be pasted as JSON.
    if (Array.isArray(parsed)) return parsed;
    return [itemType === 'string' ? text : (parsed ?? text)];
  }
  const common = {
    ...props,
    value: list.map(textOf),
    onChange: (texts: string[]) => onChange(texts.length ? JSON.stringify(texts.flatMap(itemsIn)) : ''),
  };
  const data = [...known].map(([text, item]) => ({ value: text, label: options.get(item) ?? text }));
  return options.size ? (
    <MultiSelect {...common} searchable data={data} placeholder={placeholder} />
  ) : (
    <TagsInput
      {...common}
      allowDuplicates
      autoCapitalize="none"
      splitChars={[]}
      placeholder={list.length ? undefined : placeholder || t('Type, then Enter')}
    />
  );
}
