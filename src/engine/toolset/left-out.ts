import type { Translate } from '../../contracts/language.js';
import type { BindingRecord } from '../state/records.js';

export const LEFT_OUT_REASONS = ['switched_off', 'not_selected', 'off_in_config', 'app_only'] as const;
export type LeftOutReason = (typeof LEFT_OUT_REASONS)[number];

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
  })[reason];
