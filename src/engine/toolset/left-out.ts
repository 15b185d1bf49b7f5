import type { Translate } from '../../contracts/language.js';
import type { BindingRecord } from '../state/records.js';

export const LEFT_OUT_REASONS = [
  'switched_off',
  'not_selected',
  'off_in_config',
  'app_only',
  'not_reviewed',
  'rule_unfit',
  'lacks_value',
  'other_devices',
  'awaits_defaults',
  'lacks_step',
] as const;
export type LeftOutReason = (typeof LEFT_OUT_REASONS)[number];

/** Whether a tool is left out by the rules, and not by someone's choice. */
export const isWithheld = (reason?: LeftOutReason): boolean =>
  reason === 'not_reviewed' || reason === 'rule_unfit' || reason === 'lacks_step';

/** Why a node does not offer a tool, and where that is changed. For the admin, and never for a caller. */
export const explainLeftOut = (reason: LeftOutReason, { isActive }: BindingRecord, t: Translate): string =>
  ({
    switched_off: isActive
      ? t('The service is off, or gone from its file. See the Services page.')
      : t('The service is switched off on this node. Turn its switch on.'),
    not_selected: t('Not selected on this node. See "Choose the tools".'),
    off_in_config: t("Off for every node, in the service's config."),
    app_only: t("Only for the service's own Apps."),
    not_reviewed: t(
      'It appeared after the rules were made, or has lost a parameter that is limited or fixed, and is held back until someone has looked. See "Choose the tools".',
    ),
    rule_unfit: t('Its rule does not fit it, so it is withheld. Correct the rule under "Choose the tools".'),
    lacks_value: t('This node lacks a value that it needs. Give that beside the service, on this page.'),
    other_devices: t('It controls only what this speaker may not. Allow that kind under "Choose the tools".'),
    awaits_defaults: t('The service has not listed its tools since it was bound. See the Services page.'),
    lacks_step: t('This node lacks the tool of one of its steps. Give it that tool, or edit the routine.'),
  })[reason];
