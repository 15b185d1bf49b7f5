import { Group, NumberInput, Select } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { SHORT_WAIT_SECONDS } from '../../../../../src/contracts/routine';
import { t } from '../../language';
import { Hint } from '../../parts/text';

export function WaitFields({
  seconds,
  onChange,
}: {
  seconds: number;
  onChange: (seconds: number) => void;
}): ReactNode {
  const [unit, setUnit] = useState([3600, 60].find((size) => seconds % size === 0) ?? 1);
  const units = [
    { value: '1', label: t('unit::seconds') },
    { value: '60', label: t('unit::minutes') },
    { value: '3600', label: t('unit::hours') },
  ];
  return (
    <>
      <Group gap="xs" grow>
        <NumberInput
          label={t('How long')}
          allowDecimal={false}
          allowNegative={false}
          value={seconds / unit || ''}
          onChange={(count) => onChange(Number(count) * unit)}
        />
        <Select
          label={t('Unit')}
          data={units}
          value={`${unit}`}
          onChange={(chosen) => {
            setUnit(Number(chosen));
            onChange((seconds / unit) * Number(chosen));
          }}
        />
      </Group>
      {seconds > SHORT_WAIT_SECONDS && (
        <Hint>{t('The speaker gets its answer at once, and the rest goes on later.')}</Hint>
      )}
    </>
  );
}
