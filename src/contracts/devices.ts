// The kinds of device that a binding of Home Assistant may control.
import type { Translate } from './language.js';

/** These open the home. */
const OPENERS = ['lock', 'cover', 'valve', 'alarm_control_panel'] as const;

/** The domains of Home Assistant whose devices `HassTurnOn` and `HassTurnOff` can name. */
export const DOMAINS = [
  'light',
  'fan',
  'switch',
  'climate',
  'humidifier',
  'water_heater',
  'media_player',
  'remote',
  'vacuum',
  'lawn_mower',
  'camera',
  'siren',
  'input_boolean',
  'button',
  'input_button',
  'group',
  'scene',
  'script',
  'automation',
  ...OPENERS,
] as const;

/** The domains, and the kinds that only a tool of their own reaches. */
export const DEVICE_KINDS = [
  ...DOMAINS,
  'todo',
  'timer',
  'assist_satellite',
  'diagnostics',
  'intent_script',
  'other',
] as const;
export type DeviceKind = (typeof DEVICE_KINDS)[number];

export interface Devices {
  allowed: DeviceKind[];
  /** For any other kind. Left out, it is refused. */
  otherwise?: 'refuse' | 'confirm' | 'approve';
  /** The area for a call that names no device, area or floor. */
  room?: string;
}

export const LIGHTS_AND_FANS: Devices = { allowed: ['light', 'fan'], otherwise: 'refuse' };

export const isOpener = (kind: unknown): boolean => OPENERS.some((each) => each === kind);

export const isDomain = (kind: unknown): kind is DeviceKind => DOMAINS.some((each) => each === kind);

export const nameOfKind = (kind: DeviceKind, t: Translate): string =>
  ({
    light: t('lights', '灯'),
    fan: t('fans', '风扇'),
    switch: t('switches and plugs', '开关和插座'),
    climate: t('heating and cooling', '空调和暖气'),
    humidifier: t('humidifiers', '加湿器'),
    water_heater: t('water heaters', '热水器'),
    media_player: t('media players', '媒体播放器'),
    remote: t('remote controls', '遥控器'),
    vacuum: t('vacuum cleaners', '扫地机'),
    lawn_mower: t('lawn mowers', '割草机'),
    camera: t('cameras', '摄像头'),
    siren: t('sirens', '警报器'),
    input_boolean: t('toggle helpers', '辅助开关'),
    button: t('buttons', '按钮'),
    input_button: t('button helpers', '辅助按钮'),
    group: t('groups', '群组'),
    scene: t('scenes', '场景'),
    script: t('scripts', '脚本'),
    automation: t('automations', '自动化'),
    lock: t('locks', '门锁'),
    cover: t('curtains, gates and garage doors', '窗帘、大门和车库门'),
    valve: t('valves', '阀门'),
    alarm_control_panel: t('alarm systems', '安防系统'),
    todo: t('to-do lists', '待办清单'),
    timer: t('timers', '计时器'),
    assist_satellite: t('announcements', '广播'),
    diagnostics: t('reading logs and settings', '读取日志和设置'),
    intent_script: t('custom intents', '自定义意图'),
    other: t('all other actions', '其他所有操作'),
  })[kind];

export const namesOfKinds = (kinds: readonly DeviceKind[], t: Translate): string =>
  kinds.map((kind) => nameOfKind(kind, t)).join(t('; ', '；'));

export const describeAllowed = ({ allowed }: Devices, t: Translate): string =>
  allowed.length
    ? t(`It may control: ${namesOfKinds(allowed, t)}.`, `可以控制：${namesOfKinds(allowed, t)}。`)
    : t('It may control no device.', '不能控制任何设备。');
