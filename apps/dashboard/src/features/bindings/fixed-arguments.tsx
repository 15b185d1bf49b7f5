import { Autocomplete, Group, Title } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { t } from '../../language';
import { asText } from '../../parts/argument-field';
import { IconButton, SmallButton } from '../../parts/buttons';
import { Hint } from '../../parts/text';
import type { Choices } from './choices';
import { VariableWarning } from './variable-warning';

interface Props {
  form: UseFormReturnType<Choices>;
  tools: Schemas['Tool'][];
}

/** Suggests the names and values that the tools declare. */
export function FixedArguments({ form, tools }: Props): ReactNode {
  const parameters = tools.flatMap(({ inputSchema }) =>
    Object.entries<{ enum?: unknown } | null>({ ...(inputSchema.properties as object) }),
  );
  const valuesOf = (name: string): string[] => [
    ...new Set(
      parameters.flatMap(([each, schema]) =>
        each === name.trim() && Array.isArray(schema?.enum) ? schema.enum.map(asText) : [],
      ),
    ),
  ];
  return (
    <>
      <div>
        <Title order={3}>{t('Fixed arguments')}</Title>
        <Hint>
          {t(
            'Such as a room. Every tool that has the parameter gets this value, unless its rule fixes another. The model cannot see or change it.',
          )}
        </Hint>
      </div>
      {form.values.fixed.map(({ name }, index) => (
        <Group key={index} gap="xs" wrap="nowrap" align="flex-end">
          <Autocomplete
            flex={1}
            label={t('Parameter')}
            data={[...new Set(parameters.map(([each]) => each))]}
            autoCapitalize="none"
            {...form.getInputProps(`fixed.${index}.name`)}
          />
          <Autocomplete
            flex={1}
            label={t('Value')}
            data={valuesOf(name)}
            filter={({ options }) => options}
            autoCapitalize="none"
            {...form.getInputProps(`fixed.${index}.text`)}
          />
          <IconButton icon={Trash2} label={t('Remove')} onClick={() => form.removeListItem('fixed', index)} />
        </Group>
      ))}
      <VariableWarning value={form.values.fixed} />
      <SmallButton
        w="fit-content"
        leftSection={<Plus size={14} />}
        onClick={() => form.insertListItem('fixed', { name: '', text: '' })}
      >
        {t('Add a fixed argument')}
      </SmallButton>
    </>
  );
}
