import { Select, Textarea, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isContainer, listIn, recordIn } from '../../../../src/contracts/json';
import { isNumber } from '../../../../src/contracts/long-number';
import { t } from '../language';
import { required } from './form';
import { parseJson } from './json';
import { ListArgument } from './list-argument';

interface Property {
  type?: string | string[];
  title?: unknown;
  description?: string;
  enum?: unknown[];
  enumNames?: unknown;
  default?: unknown;
  anyOf?: Property[];
  oneOf?: unknown;
  items?: Property;
}

export interface ArgumentsSchema {
  properties?: Record<string, Property | null>;
  required?: unknown;
}

export interface Field {
  name: string;
  property: Property;
  type: string;
  isRequired: boolean;
}

export const fieldsOf = (schema: ArgumentsSchema): Field[] =>
  Object.entries(schema.properties ?? {}).map(([name, declared]) => {
    // Python services declare an optional argument as "this type or null".
    const property = { ...(Array.isArray(declared?.anyOf) && declared.anyOf[0]), ...declared };
    return {
      name,
      property,
      type: asText([property.type].flat()[0]) || 'any',
      isRequired: [schema.required].flat().includes(name),
    };
  });

export const typeChoices = (): { value: string; label: string }[] =>
  Object.entries({
    string: t('Text'),
    number: t('Number'),
    integer: t('Whole number'),
    boolean: t('Yes or no'),
    array: t('List'),
    object: t('Object'),
  }).map(([value, label]) => ({ value, label }));

/** The values to choose from, each with its words. It is empty where any value may be typed. */
function optionsOf({ enum: values, enumNames, oneOf, anyOf }: Property = {}): Map<unknown, string> {
  if (Array.isArray(values))
    return new Map(values.map((value, index) => [value, asText(listIn(enumNames)[index] ?? value)]));
  const choices = listIn(oneOf ?? anyOf).map(recordIn);
  return new Map(
    choices.every((choice) => 'const' in choice)
      ? choices.map((choice) => [choice.const, asText(choice.title ?? choice.const)])
      : [],
  );
}

/** Whether its value is typed as free text. */
export const isFreeText = ({ type, property }: Field): boolean =>
  type === 'string' && optionsOf(property).size === 0;

interface Props {
  field: Field;
  label?: string;
  value?: string;
  error?: ReactNode;
  /** Puts something beside the input. */
  inputContainer?: (input: ReactNode) => ReactNode;
  onChange: (text: string) => void;
}

/** The input that suits one argument of a schema. It holds the value as text. */
export function ArgumentField({ field, value = '', onChange, ...given }: Props): ReactNode {
  const { name, property, type, isRequired } = field;
  const [hadLines] = useState(value.includes('\n'));
  const props = {
    label: name,
    description: asText(property.description),
    withAsterisk: isRequired,
    placeholder: asText(property.default),
    value,
    ...given,
  };
  const options = optionsOf(type === 'boolean' ? { enum: [true, false], ...property } : property);
  if (options.size) {
    const labels = new Map([...options].map(([option, label]) => [asText(option), label]));
    // A value that is none of the options, such as a placeholder, must still be shown.
    if (value && !labels.has(value)) labels.set(value, value);
    const data = [...labels].map(([text, label]) => ({ value: text, label }));
    return <Select allowDeselect data={data} {...props} onChange={(text) => onChange(text ?? '')} />;
  }
  if (type === 'array' && holdsPlainValues(property, value))
    return (
      <ListArgument
        {...props}
        itemType={property.items?.type}
        options={optionsOf(property.items ?? {})}
        onChange={onChange}
      />
    );
  if (type === 'object' || type === 'array')
    return (
      <Textarea
        {...props}
        placeholder={props.placeholder || (type === 'array' ? '[{"a": 1}]' : '{"a": 1}')}
        onChange={({ target }) => onChange(target.value)}
      />
    );
  // An input of one line would drop the line breaks of a text that has some.
  return hadLines || value.includes('\n') ? (
    <Textarea {...props} onChange={({ target }) => onChange(target.value)} />
  ) : (
    <TextInput {...props} onChange={({ target }) => onChange(target.value)} />
  );
}

/** A list whose items have no declared type takes JSON as an item too. */
const holdsPlainValues = ({ items }: Property, text: string): boolean =>
  (optionsOf(items ?? {}).size > 0 ||
    !/object|array|\$ref/.test(JSON.stringify({ ...items, description: undefined }))) &&
  (!text || Array.isArray(parseJson(text)));

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);

export const fromText = (text: string, type: string): unknown =>
  type === 'string' ? text : (parseJson(text) ?? text);

export function faultIn(text: string, { type, isRequired }: Field): string | null {
  if (!text) return isRequired ? required(text) : null;
  const value = fromText(text, type);
  if ((type === 'number' || type === 'integer') && !isNumber(value)) return t('This must be a number.');
  if ((type === 'object' || type === 'array') && !isContainer(value)) return t('This must be JSON.');
  return null;
}
