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
    light: t('lights'),
    fan: t('fans'),
    switch: t('switches and plugs'),
    climate: t('heating and cooling'),
    humidifier: t('humidifiers'),
    water_heater: t('water heaters'),
    media_player: t('media players'),
    remote: t('remote controls'),
    vacuum: t('vacuum cleaners'),
    lawn_mower: t('lawn mowers'),
    camera: t('cameras'),
    siren: t('sirens'),
    input_boolean: t('toggle helpers'),
    button: t('buttons'),
    input_button: t('button helpers'),
    group: t('groups'),
    scene: t('scenes'),
    script: t('scripts'),
    automation: t('automations'),
    lock: t('locks'),
    cover: t('curtains, gates and garage doors'),
    valve: t('valves'),
    alarm_control_panel: t('alarm systems'),
    todo: t('to-do lists'),
    timer: t('timers'),
    assist_satellite: t('announcements'),
    diagnostics: t('reading logs and settings'),
    intent_script: t('custom intents'),
    other: t('all other actions'),
  })[kind];

export const namesOfKinds = (kinds: readonly DeviceKind[], t: Translate): string =>
  kinds
    .map((kind) => nameOfKind(kind, t))
    .reduce((first, second) => (first ? t('{first}; {second}', { first, second }) : second), '');

export const describeAllowed = ({ allowed }: Devices, t: Translate): string =>
  allowed.length
    ? t('It may control: {kinds}.', { kinds: namesOfKinds(allowed, t) })
    : t('It may control no device.');
