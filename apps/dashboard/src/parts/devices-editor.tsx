import { Fieldset, Group, MultiSelect, Select, Stack, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import {
  DEVICE_KINDS,
  type DeviceKind,
  type Devices,
  isOpener,
  nameOfKind,
} from '../../../../src/contracts/devices';
import { t } from '../language';
import { otherwiseOptions } from './rule-sentences';
import { WarningText } from './text';

/** What these do is up to their authors, so they may open the home too. */
const INDIRECT: DeviceKind[] = [
  'button',
  'input_button',
  'scene',
  'script',
  'automation',
  'intent_script',
  'other',
];

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const optionsOf = (isListed: (kind: DeviceKind) => boolean): { value: string; label: string }[] =>
  DEVICE_KINDS.filter(isListed).map((kind) => ({ value: kind, label: capitalised(nameOfKind(kind, t)) }));

interface Props {
  /** Null where the guard was lifted. */
  value: Devices | null;
  onChange: (devices: Devices) => void;
}

/** The three questions of a binding of Home Assistant. */
export function DevicesEditor({ value, onChange }: Props): ReactNode {
  const devices = value ?? { allowed: [...DEVICE_KINDS] };
  const set = (changes: Partial<Devices>): void => onChange({ ...devices, ...changes });
  return (
    <Fieldset legend="Home Assistant" p="sm" pt={4} miw={0}>
      <Stack gap="xs">
        <MultiSelect
          label={t('What this speaker may control')}
          searchable
          hidePickedOptions
          value={devices.allowed}
          onChange={(allowed) => set({ allowed: allowed as DeviceKind[] })}
          data={[
            {
              group: t('Everyday'),
              items: optionsOf((kind) => !isOpener(kind) && !INDIRECT.includes(kind)),
            },
            { group: t('These open the home'), items: optionsOf(isOpener) },
            {
              group: t('These can do anything that they were set up to'),
              items: optionsOf((kind) => INDIRECT.includes(kind)),
            },
          ]}
        />
        <Group gap="xs" align="flex-start">
          <Select
            flex="1 1 12rem"
            label={t('For anything else')}
            data={otherwiseOptions()}
            value={devices.otherwise ?? 'refuse'}
            onChange={(otherwise) => set({ otherwise: otherwise as Devices['otherwise'] })}
          />
          <TextInput
            flex="1 1 12rem"
            label={t('Its room')}
            placeholder={t('An area of Home Assistant')}
            description={t('Used when no device or room is named.')}
            inputWrapperOrder={['label', 'input', 'description']}
            maxLength={200}
            value={devices.room ?? ''}
            onChange={({ target }) => set({ room: target.value.trimStart() || undefined })}
          />
        </Group>
        {devices.otherwise === 'confirm' && (
          <WarningText>
            {t('Asking guards against mishearing, and not against a child who says yes.')}
          </WarningText>
        )}
      </Stack>
    </Fieldset>
  );
}
