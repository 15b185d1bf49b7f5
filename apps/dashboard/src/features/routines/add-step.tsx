import { type ComboboxItem, Select } from '@mantine/core';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MAX_STEPS, type Step } from '../../../../../src/contracts/routine';
import type { Toolset } from '../../api/node-queries';
import { t } from '../../language';
import { Caption, Hint } from '../../parts/text';
import { canBeStep, stepOf } from './step-tools';

interface Props {
  toolset: Toolset;
  count: number;
  error: ReactNode;
  onAdd: (step: Step) => void;
}

/** A shorter list needs no search, for which a phone would open its keyboard over the list. */
const SEARCHABLE = 12;
/** No tool's name starts with a space. */
const WAIT = ' wait';

export function AddStep({ toolset: { tools, origins }, count, error, onAdd }: Props): ReactNode {
  const [search, setSearch] = useState('');
  if (count >= MAX_STEPS)
    return <Hint>{t('A routine has at most {count} steps.', { count: MAX_STEPS })}</Hint>;
  const offered = origins.filter(canBeStep);
  const descriptions = new Map([
    ...offered.map(({ name, summary }) => [name, summary] as const),
    ...tools.map(({ name, description }) => [name, description] as const),
    [WAIT, t('Lets some time pass before the next step.')],
  ]);
  const data = [
    ...offered.map(({ name }) => ({ value: name, label: name })),
    { value: WAIT, label: t('step::Wait') },
  ];
  const matches = ({ value, label }: ComboboxItem): boolean =>
    `${label} ${descriptions.get(value) ?? ''}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Select
      label={t('Add a step')}
      placeholder={t('Choose a tool, or a wait')}
      description={offered.length === 0 && t('This node has no tools yet. Add a service to it first.')}
      leftSection={<Plus size={16} />}
      data-path="steps"
      error={error}
      value={null}
      data={data}
      searchable={offered.length > SEARCHABLE}
      searchValue={search}
      onSearchChange={setSearch}
      onDropdownClose={() => setSearch('')}
      filter={() => data.filter(matches).slice(0, 100)}
      // A form gives the focus to a field that is wrong, and the list would hide the reason.
      openOnFocus={false}
      nothingFoundMessage={t('Nothing found')}
      renderOption={({ option }) => (
        <div>
          {option.label}
          <Caption lineClamp={1}>{descriptions.get(option.value)}</Caption>
        </div>
      )}
      onChange={(chosen) => {
        const origin = offered.find(({ name }) => name === chosen);
        if (chosen) onAdd(origin ? stepOf(origin) : { waitSeconds: 60 });
      }}
    />
  );
}
