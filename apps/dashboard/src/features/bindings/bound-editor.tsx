import { Fieldset, Group, MultiSelect, NumberInput, Select, TagsInput, TextInput } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { numberIn } from '../../../../../src/contracts/json';
import type { Bound } from '../../../../../src/contracts/rules';
import { itemSchemasOf, type Schema } from '../../../../../src/contracts/schema';
import { t } from '../../language';
import { asText } from '../../parts/argument-field';
import { IconButton } from '../../parts/buttons';
import { isSame } from '../../parts/json';

const WIDTH = '1 1 9rem';

interface Props {
  name: string;
  property: Schema;
  bound: Bound;
  /** Called with no argument, it removes the bound. */
  onChange: (bound?: Bound) => void;
}

/** One parameter's bound, with the fields that its type calls for. */
export function BoundEditor({ name, property, bound, onChange }: Props): ReactNode {
  const mode = bound.value !== undefined ? 'fixed' : bound.isHidden ? 'hidden' : 'free';
  const set = (changes: Bound): void => onChange({ ...bound, ...changes });
  const isNumber = takesNumber(property);
  // The range and the default stay, so that changing the mode and changing it back loses no restriction.
  const switchTo = (chosen: string | null): void =>
    set({ value: chosen === 'fixed' ? '' : undefined, isHidden: chosen === 'hidden' || undefined });

  return (
    <Fieldset legend={name} p="xs" pt={0} miw={0} styles={{ legend: { fontFamily: 'monospace' } }}>
      <Group gap="xs" align="flex-end">
        <Select
          size="xs"
          flex={WIDTH}
          label={t('Its value')}
          value={mode}
          onChange={switchTo}
          data={[
            { value: 'free', label: t('The model chooses') },
            { value: 'fixed', label: t('Always the same') },
            { value: 'hidden', label: t('Hidden from the model') },
          ]}
        />
        {(bound.allowed || (mode === 'free' && (!isNumber || optionsOf(property)))) && (
          <ListInput
            label={t('Allowed values')}
            property={property}
            value={bound.allowed}
            onChange={(allowed) => set({ allowed })}
          />
        )}
        {((bound.min ?? bound.max) !== undefined || (mode === 'free' && isNumber)) && (
          <>
            <EdgeField label={t('Minimum')} value={bound.min} onChange={(min) => set({ min })} />
            <EdgeField label={t('Maximum')} value={bound.max} onChange={(max) => set({ max })} />
          </>
        )}
        <ValueInput
          key={mode}
          label={mode === 'fixed' ? t('Fixed value') : t('value::Default')}
          property={property}
          value={mode === 'fixed' ? (bound.value === '' ? undefined : bound.value) : bound.default}
          onChange={(value) => set(mode === 'fixed' ? { value: value ?? '' } : { default: value })}
        />
        <IconButton
          icon={Trash2}
          label={t('Remove the limit on {name}', { name })}
          onClick={() => onChange()}
        />
      </Group>
    </Fieldset>
  );
}

const takesNumber = (property: Schema): boolean =>
  itemSchemasOf(property).some(({ type }) => type === 'number' || type === 'integer');

/** The values that a parameter allows, or undefined if it takes others too. */
function optionsOf(property: Schema): string[] | undefined {
  const lists = itemSchemasOf(property).map(
    ({ type, enum: values }) => values ?? (type === 'boolean' && [true, false]),
  );
  return lists.every(Boolean) ? lists.flat().map(asText) : undefined;
}

/** Offers a typed `{{var.NAME}}` as one more choice. */
const variableIn = (search: string): string => (/^\{\{var\.[^{}]+\}\}$/.test(search) ? search : '');

interface InputProps<Value> {
  label: string;
  property: Schema;
  value: unknown;
  onChange: (value?: Value) => void;
}

/** The gateway converts a text to the parameter's type. */
function ValueInput(props: InputProps<unknown>): ReactNode {
  const { label, property, value, onChange } = props;
  const options = optionsOf(property);
  const common = { size: 'xs', flex: WIDTH, label };
  const [search, setSearch] = useState('');
  if (property.type === 'array' || Array.isArray(value)) return <ListInput {...props} />;
  if (options)
    return (
      <Select
        allowDeselect
        {...common}
        searchable
        onSearchChange={setSearch}
        data={[...new Set([...options, asText(value), variableIn(search)])].filter(Boolean)}
        value={asText(value) || null}
        onChange={(chosen) => onChange(chosen ?? undefined)}
      />
    );
  return (
    <TextInput
      {...common}
      autoCapitalize="none"
      value={asText(value)}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}

function ListInput({ label, property, value = [], onChange }: InputProps<string[]>): ReactNode {
  const options = optionsOf(property);
  const [search, setSearch] = useState('');
  const texts = [value].flat().map(asText);
  const common = {
    size: 'xs',
    flex: '2 1 11rem',
    label,
    value: texts,
    onChange: (chosen: string[]) => onChange(chosen.length ? chosen : undefined),
  };
  return options ? (
    <MultiSelect
      {...common}
      searchable
      onSearchChange={setSearch}
      data={[...new Set([...options, ...texts, variableIn(search)])].filter(Boolean)}
    />
  ) : (
    <TagsInput
      {...common}
      autoCapitalize="none"
      splitChars={[',', '，']}
      placeholder={texts.length ? undefined : t('Type, then Enter')}
    />
  );
}

interface FieldProps<Value> {
  label: string;
  value?: Value;
  onChange: (value?: Value) => void;
}

/** Shows the text as it was typed, since `-` and `1.` are not numbers yet. */
export function NumberField({ label, value, onChange }: FieldProps<number>): ReactNode {
  const [typed, setTyped] = useState<string | number>('');
  return (
    <NumberInput
      size="xs"
      flex="1 1 5rem"
      label={label}
      value={doubleIn(typed) === value ? typed : (value ?? '')}
      onChange={(text) => {
        setTyped(text);
        onChange(doubleIn(text));
      }}
    />
  );
}

const doubleIn = (text: string | number): number | undefined =>
  text === '' || Number.isNaN(Number(text)) ? undefined : Number(text);

/** A minimum or a maximum, which is a number or a node's variable. */
function EdgeField({ label, value, onChange }: FieldProps<Bound['min']>): ReactNode {
  const [typed, setTyped] = useState('');
  const edgeIn = (text: string): Bound['min'] =>
    numberIn(text.trim()) ?? (/^-?\.?$/.test(text.trim()) ? undefined : text.trim());
  return (
    <TextInput
      size="xs"
      flex="1 1 5rem"
      label={label}
      autoCapitalize="none"
      value={isSame(edgeIn(typed), value) ? typed : asText(value)}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(edgeIn(target.value));
      }}
    />
  );
}
