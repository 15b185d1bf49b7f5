import { Text, type TextProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { ALL_TOOLS, describeRule, type KeyedRule, type Rule } from '../../../../src/contracts/rules';
import { t } from '../language';

const sentencesOf = (rule: Rule): string => describeRule(rule, t).join(t(' ', ''));

export const RuleSentences = ({ rule = {}, ...props }: { rule?: Rule } & TextProps): ReactNode =>
  sentencesOf(rule) && (
    <Text size="sm" {...props}>
      {sentencesOf(rule)}
    </Text>
  );

/** The part of a rule that decided what became of a call. */
export const ActingRule = ({ rule }: { rule?: KeyedRule | null }): ReactNode =>
  rule && (
    <div>
      <Text size="sm" fw={600}>
        {rule.kinds
          ? t('Its choice of devices', '它的设备范围')
          : rule.tool === ALL_TOOLS
            ? t('The rule for all tools', '适用于全部工具的规则')
            : t(`The rule for ${rule.tool}`, `${rule.tool} 的规则`)}
      </Text>
      <RuleSentences rule={rule} />
    </div>
  );

export const periodOptions = (): { value: string; label: string }[] => [
  { value: 'minute', label: t('Minute', '每分钟') },
  { value: 'hour', label: t('Hour', '每小时') },
  { value: 'day', label: t('Day', '每天') },
];

export const askingOptions = (): { value: string; label: string }[] => [
  { value: 'confirm', label: t('Ask the user first', '先向用户确认') },
  { value: 'approve', label: t('Wait for my approval', '等待我审批') },
];

export const otherwiseOptions = (): { value: string; label: string }[] => [
  { value: 'refuse', label: t('Refuse the call', '拒绝调用') },
  ...askingOptions(),
];
