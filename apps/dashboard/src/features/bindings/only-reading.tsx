import type { ReactNode } from 'react';
import { onlyReads } from '../../../../../src/contracts/tool-hints';
import type { Schemas } from '../../api/client';
import { t } from '../../language';
import { SmallButton } from '../../parts/buttons';
import { type Choices, withTicks } from './choices';

interface Props {
  tools: Schemas['Tool'][];
  choices: Choices;
  onChange: (changes: Partial<Choices>) => void;
}

/** Ticks only the tools that read. It changes the form and saves nothing. */
export function OnlyReading({ tools, choices, onChange }: Props): ReactNode {
  const reading = tools.filter(onlyReads).map(({ name }) => name);
  if (reading.length === 0) return null;
  return (
    <SmallButton
      w="fit-content"
      onClick={() => onChange(withTicks({ ...choices, tools: [] }, reading, true, []))}
    >
      {t('Only the tools that read')}
    </SmallButton>
  );
}
