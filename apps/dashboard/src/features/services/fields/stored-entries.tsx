import { Checkbox, Group, Stack } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../../../language';
import { IconButton } from '../../../parts/buttons';
import { MASK, SecretInput, unlessWithheld } from '../../../parts/secret-input';
import type { FieldsProps } from '../service-kind';

export interface EntryValues {
  /** The headers or environment variables that the service has already. */
  entries: { name: string; value: string; isPlain: boolean }[];
}

export const entriesOf = (
  record: Record<string, string> = {},
  plainNames: string[] = [],
): EntryValues['entries'] =>
  Object.entries(record).map(([name, value]) => ({ name, value, isPlain: plainNames.includes(name) }));

export const recordOf = ({ entries }: EntryValues, isWithheld = false): Record<string, string> =>
  Object.fromEntries(entries.map(({ name, value }) => [name, unlessWithheld(value, isWithheld)]));

export const plainNamesOf = ({ entries }: EntryValues): string[] =>
  entries.filter(({ isPlain }) => isPlain).map(({ name }) => name);

/** The values are hidden until the person says that they are no secret. */
export const StoredEntries = <Values extends EntryValues>({
  form,
  stored,
  isWithheld,
}: FieldsProps<Values> & { isWithheld?: boolean }): ReactNode =>
  form.values.entries.map(({ name }, index) => {
    const before = stored.entries.find((entry) => entry.name === name);
    const staysHidden = before?.isPlain && before.value === MASK;
    return (
      <Stack key={name} gap={2}>
        <SecretInput
          label={name}
          description={staysHidden && t('It looks like a secret, so it stays hidden.')}
          stored={before?.value}
          isWithheld={isWithheld}
          {...form.getInputProps(`entries.${index}.value`)}
        />
        <Group justify="space-between">
          <Checkbox
            size="xs"
            label={t('Not a secret: show it once saved')}
            aria-label={t('{name} is not a secret', { name })}
            {...form.getInputProps(`entries.${index}.isPlain`, { type: 'checkbox' })}
          />
          <IconButton
            icon={Trash2}
            size="md"
            label={t('Remove {name}', { name })}
            onClick={() => form.removeListItem('entries', index)}
          />
        </Group>
      </Stack>
    );
  });
