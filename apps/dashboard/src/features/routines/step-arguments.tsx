import { ActionIcon, Box, Group, Menu, Stack } from '@mantine/core';
import type { FormErrors } from '@mantine/form';
import { Braces } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type JsonObject, listIn } from '../../../../../src/contracts/json';
import { placeholderFor } from '../../../../../src/contracts/placeholders';
import { t } from '../../language';
import {
  ArgumentField,
  type ArgumentsSchema,
  asText,
  type Field,
  fieldsOf,
  fromText,
  isFreeText,
} from '../../parts/argument-field';
import { isSame } from '../../parts/json';
import { MASK } from '../../parts/secret-input';
import { Details } from '../../parts/text';

/** A value that is known only when the routine runs. */
export interface Insertion {
  /** That of its placeholder, such as `arg.room`. */
  name: string;
  label: string;
  isList?: boolean;
}

interface Props {
  schema: ArgumentsSchema;
  args: JsonObject;
  /** The start of each field's path in the form. */
  path: string;
  errors: FormErrors;
  insertions: Insertion[];
  onChange: (name: string, value: unknown) => void;
}

/** After this many fields, the optional and empty ones are folded away. */
const UNFOLDED = 3;

/** A field for each argument of a step's tool, and for each stored argument that the tool does not declare. */
export function StepArguments({ schema, args, path, errors, insertions, onChange }: Props): ReactNode {
  // The fields are laid out by the first arguments, so that none moves or vanishes during typing.
  const [first] = useState(args);
  const stored = Object.entries(first).map(([name, value]) => [
    name,
    typeof value === 'string' ? { type: 'string' } : {},
  ]);
  const fields = [
    ...fieldsOf(schema),
    ...fieldsOf({ properties: Object.fromEntries(stored) }).filter(
      ({ name }) => !Object.hasOwn(schema.properties ?? {}, name),
    ),
  ];
  const folded = fields
    .slice(UNFOLDED)
    .filter(({ name, isRequired }) => !isRequired && !Object.hasOwn(first, name));
  const inputOf = (field: Field): ReactNode => (
    <StepArgument
      key={field.name}
      field={field}
      path={`${path}.${field.name}`}
      error={errors[`${path}.${field.name}`]}
      value={args[field.name]}
      insertions={insertions}
      onChange={(value) => onChange(field.name, value)}
    />
  );
  return (
    <>
      {fields.filter((field) => !folded.includes(field)).map(inputOf)}
      {folded.length > 0 && (
        <Details summary={t('More arguments ({count})', { count: folded.length })}>
          <Stack gap="xs" mt="xs">
            {folded.map(inputOf)}
          </Stack>
        </Details>
      )}
    </>
  );
}

interface ArgumentProps extends Pick<Props, 'path' | 'insertions'> {
  field: Field;
  value: unknown;
  error: ReactNode;
  onChange: (value: unknown) => void;
}

function StepArgument({ field, path, value, error, insertions, onChange }: ArgumentProps): ReactNode {
  // What was typed is shown for as long as it means the value, so that `1.0` does not turn into `1` on the way to `1.05`.
  const [typed, setTyped] = useState('');
  const text = typed && isSame(fromText(typed, field.type), value) ? typed : asText(value);

  function insert({ name, isList }: Insertion): void {
    const placeholder = placeholderFor(name);
    if (field.type === 'array' && !isList) onChange([...listIn(value), placeholder]);
    else onChange(isFreeText(field) && text !== MASK ? text + placeholder : placeholder);
  }

  const withMenu = (input: ReactNode): ReactNode => (
    <Group gap={4} wrap="nowrap">
      <Box flex={1} miw={0}>
        {input}
      </Box>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon
            variant="subtle"
            size="input-sm"
            aria-label={t('Insert a value into {name}', { name: field.name })}
          >
            <Braces size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown maw="85vw" mah="50vh" style={{ overflowY: 'auto' }}>
          {insertions.map((insertion) => (
            <Menu.Item key={insertion.name} data-mantine-stop-propagation onClick={() => insert(insertion)}>
              {insertion.label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
  return (
    <ArgumentField
      field={field}
      value={text}
      error={error}
      data-path={path}
      inputContainer={withMenu}
      onChange={(next) => {
        setTyped(next);
        onChange(next ? fromText(next, field.type) : undefined);
      }}
    />
  );
}
