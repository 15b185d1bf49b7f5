import { Checkbox, Code, Group, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { DeviceKind } from '../../../../../src/contracts/devices';
import { ALL_TOOLS, type Rule, ruleAt } from '../../../../../src/contracts/rules';
import { saysDestructive } from '../../../../../src/contracts/tool-hints';
import type { Schemas } from '../../api/client';
import type { Origin } from '../../api/node-queries';
import { rich, t } from '../../language';
import { TinyButton } from '../../parts/buttons';
import { Caption, Hint, WarningText } from '../../parts/text';
import { Chip } from '../../parts/tone';
import { type Choices, isHeldBack, isTicked } from './choices';
import { RuleRow } from './rule-row';

interface Props {
  tool: Schemas['Tool'];
  origin?: Origin;
  /** As the node lists it now. */
  description?: string;
  /** Set for a tool of Home Assistant. */
  kinds?: readonly DeviceKind[];
  choices: Choices;
  onTick: (isOn: boolean) => void;
  onChange: (changes: Partial<Choices>) => void;
}

export function ToolRow({ tool, origin, description, kinds, choices, onTick, onChange }: Props): ReactNode {
  const { name } = tool;
  const { overrides, rules } = choices;
  const rule = ruleAt(rules, name);
  const note = {
    app_only: t('for Apps only'),
    off_in_config: t('off in the config'),
  }[origin?.leftOut as string];
  const isOn = isTicked(choices, name) && !note;
  const isGuarded =
    (kinds && choices.devices) ||
    [rule, ruleAt(rules, ALL_TOOLS)].some((each) => (each?.access ?? 'allow') !== 'allow');

  const setRule = (changed: Rule): void => onChange({ rules: { ...rules, [name]: changed } });
  const override = (key: 'name' | 'description' | 'select', text: string): void =>
    onChange({ overrides: { ...overrides, [name]: { ...overrides[name], [key]: text || undefined } } });

  const heading = (
    <Group gap={6} flex={1}>
      <Checkbox
        label={name}
        ff="monospace"
        disabled={Boolean(note)}
        checked={isOn}
        onChange={({ target }) => onTick(target.checked)}
      />
      {isHeldBack(choices, name) && <Chip tone="warn">{t('New or changed')}</Chip>}
      {origin?.leftOut === 'rule_unfit' && <Chip tone="bad">{t('Its rule does not fit')}</Chip>}
      {origin?.leftOut === 'lacks_step' && <Chip tone="warn">{t('A step is not available')}</Chip>}
      <Caption ml="auto">{note ?? (origin && t('≈ {tokens} tokens', { tokens: origin.tokens }))}</Caption>
    </Group>
  );
  return (
    <RuleRow name={name} tools={[tool]} rule={rule} onChange={setRule} heading={heading}>
      {isHeldBack(choices, name) && <Hint lineClamp={3}>{tool.description}</Hint>}
      {isOn && (
        <Group gap={6}>
          <TextInput
            size="xs"
            flex="1 1 9rem"
            maxLength={64}
            aria-label={t('Another name for {name}', { name })}
            placeholder={t('Another name')}
            value={Object.hasOwn(overrides, name) ? (overrides[name]?.name ?? '') : ''}
            onChange={({ target }) => override('name', target.value)}
          />
          <TextInput
            size="xs"
            flex="3 1 14rem"
            maxLength={2000}
            aria-label={t('Another description for {name}', { name })}
            placeholder={description ?? tool.description ?? t('Description')}
            value={overrides[name]?.description ?? ''}
            onChange={({ target }) => override('description', target.value)}
          />
        </Group>
      )}
      {isOn && overrides[name]?.select && (
        <Group gap="xs" wrap="nowrap">
          <Hint truncate>
            {rich('Its answer is shortened to {select}', { select: <Code>{overrides[name].select}</Code> })}
          </Hint>
          <TinyButton flex="none" onClick={() => override('select', '')}>
            {t('Keep all fields')}
          </TinyButton>
        </Group>
      )}
      {isOn && saysDestructive(tool) && !isGuarded && (
        <Group gap="xs">
          <WarningText>{t('It says that it is destructive.')}</WarningText>
          <TinyButton onClick={() => setRule({ ...rule, access: 'confirm' })}>
            {t('Ask the user first')}
          </TinyButton>
        </Group>
      )}
    </RuleRow>
  );
}
