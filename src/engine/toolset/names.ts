import { createRequire } from 'node:module';
import transliterate from '@sindresorhus/transliterate';
import type { pinyin } from 'pinyin-pro';

const MAX_LENGTH = 64;
const LEGAL = /^[A-Za-z0-9_-]{1,64}$/;

/** A tool named like one of the cloud's own can make it discard the whole list. */
const CLOUD_NAMES = ['play_music', 'get_weather', 'get_current_time'];

/** The Python server behind a relay lets a tool replace a plugin of the same name, and tells nobody. */
export const PYTHON_PLUGINS = [
  'call_device',
  'change_role',
  'get_lunar',
  'get_news_from_chinanews',
  'get_news_from_newsnow',
  'handle_exit_intent',
  'hass_get_state',
  'hass_play_music',
  'hass_set_state',
  'search_from_ragflow',
  'web_search',
];

/**
 * The names that a relay's server keeps. It never passes on a call of `direct_answer`.
 * @param chosen an owner who gives a tool a plugin's name means to replace that plugin
 */
export const relayNames = (chosen: unknown[]): string[] => [
  'direct_answer',
  ...PYTHON_PLUGINS.filter((name) => !chosen.includes(name)),
];

export interface NameRequest {
  name: string;
  /** A name that the user chose goes before one that a service chose. */
  isChosen?: boolean;
}

/** Hands out distinct names, one service at a time. What was handed out never moves. */
export class Namer {
  private readonly taken = new Set<string>();

  private readonly isStrict: boolean;

  /**
   * @param rules `model` names suit model APIs, and `voice` names Xiaozhi's endpoints too
   * @param spellings how to write these names of tools and services, in place of their transliteration
   */
  constructor(
    private readonly rules: 'any' | 'model' | 'voice',
    reserved: string[] = [],
    private readonly spellings = new Map<string, string>(),
  ) {
    this.isStrict = rules !== 'any';
    for (const name of [...reserved, ...(rules === 'voice' ? CLOUD_NAMES : [])]) this.claim(name);
  }

  nameAll(serviceName: string, requests: NameRequest[]): string[] {
    const names: (string | undefined)[] = [];
    // Valid names are handed out first, so that a corrected name never takes one of them.
    for (const pass of [true, false]) {
      requests.forEach(({ name, isChosen = false }, index) => {
        if (isChosen === pass && (!this.isStrict || LEGAL.test(name)) && this.claim(name))
          names[index] = name;
      });
    }
    return requests.map(({ name }, index) => names[index] ?? this.invent(serviceName, name));
  }

  /** Gemini refuses a whole request if one tool's name starts with neither a letter nor `_`. */
  withLetterFirst(name: string): string {
    return /^[A-Za-z_]/.test(name) ? name : this.invent('tool', `tool_${name}`);
  }

  private invent(serviceName: string, wanted: string): string {
    const spell = (text: string): string => this.spellings.get(text) ?? legalize(text);
    const [prefix, name] = this.isStrict
      ? [spell(serviceName).slice(0, 24) || 'service', spell(wanted) || 'tool']
      : [serviceName, wanted];
    const fit = (stem: string, suffix = ''): string =>
      (this.isStrict ? stem.slice(0, MAX_LENGTH - suffix.length) : stem) + suffix;
    let candidate = fit(name);
    for (let count = 1; !this.claim(candidate); count++)
      candidate = fit(`${prefix}_${name}`, count > 1 ? `_${count}` : '');
    return candidate;
  }

  /** @returns whether the name was free */
  claim(name: string): boolean {
    // A relay takes names that differ only in punctuation for one.
    const identity = this.rules === 'voice' ? name.replace(/[_-]/g, '') : name;
    return !this.taken.has(identity) && Boolean(this.taken.add(identity));
  }
}

export function legalize(name: string, toLatin: (word: string) => string = transliterate): string {
  const latin = name
    .replace(/\p{Script=Han}+/gu, (chinese) => `_${toPinyin(chinese)}_`)
    .replace(/[\p{L}\p{M}]+/gu, (word) => toLatin(word))
    .normalize('NFKD')
    .replace(/\p{M}/gu, '');
  return latin
    .split(/[^A-Za-z0-9-]+/)
    .filter(Boolean)
    .join('_');
}

/** The pinyin dictionary takes some 17 MB, so it is loaded only when a Chinese name turns up. */
function toPinyin(chinese: string): string {
  const library = createRequire(import.meta.url)('pinyin-pro') as { pinyin: typeof pinyin };
  return library.pinyin(chinese, { toneType: 'none', v: true, separator: '_' });
}
