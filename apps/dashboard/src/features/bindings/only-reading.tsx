import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { onlyReads } from '../../../../../src/contracts/tool-hints';
import type { Schemas } from '../../api/client';
import { t } from '../../language';
import { type Choices, withTicks } from './choices';

interface Props {
  tools: Schemas['Tool'][];
  choices: Choices;
  onChange: (changes: Partial<Choices>) => void;
}

/** It fills in the form, where the result can be read and changed before it is saved. */
export function OnlyReading({ tools, choices, onChange }: Props): ReactNode {
  const reading = tools.filter(onlyReads).map(({ name }) => name);
  if (reading.length === 0) return null;
  return (
    <Button
      size="xs"
      variant="default"
      w="fit-content"
      onClick={() => onChange(withTicks({ ...choices, tools: [] }, reading, true, []))}
    >
      {t('Only the tools that read')}
    </Button>
  );
}
