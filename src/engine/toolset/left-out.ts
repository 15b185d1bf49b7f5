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
] as const;
export type LeftOutReason = (typeof LEFT_OUT_REASONS)[number];

/** Whether the rules keep it back, and not a choice that someone made. */
export const isWithheld = (reason?: LeftOutReason): boolean =>
  reason === 'not_reviewed' || reason === 'rule_unfit';

/** Why a node does not offer a tool, and where that is changed. For the admin, and never for a caller. */
export const explainLeftOut = (reason: LeftOutReason, { isActive }: BindingRecord, t: Translate): string =>
  ({
    switched_off: isActive
      ? t(
          'The service is off, or gone from its file. See the Services page.',
          '服务已停用或已不在文件中，详见“服务”页面。',
        )
      : t(
          'The service is switched off on this node. Turn its switch on.',
          '服务已在此节点关闭，请打开它的开关。',
        ),
    not_selected: t(
      'Not selected on this node. See "Choose the tools".',
      '此节点未选中，可在“选择工具”里勾选。',
    ),
    off_in_config: t("Off for every node, in the service's config.", '已在服务的配置中对所有节点关闭。'),
    app_only: t("Only for the service's own Apps.", '仅供该服务自己的 App 使用。'),
    not_reviewed: t(
      'It appeared after the rules were made, or has lost a parameter that is limited or fixed, and is held back until someone has looked. See "Choose the tools".',
      '它是在设置规则之后才出现的，或少了一个受限的参数，有人查看之前不会提供。详见“选择工具”。',
    ),
    rule_unfit: t(
      'Its rule does not fit it, so it is withheld. Correct the rule under "Choose the tools".',
      '它的规则已不适用，因此暂不提供。请在“选择工具”里更正规则。',
    ),
    lacks_value: t(
      'This node lacks a value that it needs. Give that beside the service, on this page.',
      '此节点缺少它需要的值，请在本页的服务旁填写。',
    ),
    other_devices: t(
      'It controls only what this speaker may not. Allow that kind under "Choose the tools".',
      '它控制的内容不在这台音箱的允许范围内，可在“选择工具”里允许该类别。',
    ),
    awaits_defaults: t(
      'The service has not listed its tools since it was bound. See the Services page.',
      '绑定之后，服务还没有列出过工具，详见“服务”页面。',
    ),
  })[reason];
