// A trouble is a finding of the diagnosis that lasts until someone acts, and that costs a node a tool or its use.
import type { Translate } from './language.js';

export const TROUBLE_CODES = [
  'not_shared',
  'service_down',
  'needs_value',
  'sync_failed',
  'lacks_value',
  'tools_gone',
  'tools_held_back',
  'rule_unfit',
  'rule_without_tool',
  'fixed_argument_unfit',
  'routine_withheld',
] as const;
export type TroubleCode = (typeof TROUBLE_CODES)[number];

/** Names a trouble in a few words, for a list. */
export const troubleLabel = (code: TroubleCode, t: Translate): string =>
  ({
    not_shared: t('Something is no longer shared'),
    service_down: t('A service is down'),
    needs_value: t('A value is missing'),
    sync_failed: t('A document cannot be read'),
    lacks_value: t('A value is missing'),
    tools_gone: t('Tools have gone'),
    tools_held_back: t('Tools are withheld'),
    rule_unfit: t('Tools are withheld'),
    rule_without_tool: t('Tools have gone'),
    fixed_argument_unfit: t('A fixed argument does not fit'),
    routine_withheld: t('A routine lacks a tool'),
  })[code];
