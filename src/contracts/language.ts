// Translates texts. The English ICU message stands in the code, and is the key in each catalog of locales/.
import { IntlMessageFormat } from 'intl-messageformat';

/** Each language but English has a catalog, `locales/CODE.json`. */
export const languages = {
  en: { name: 'English', shortName: 'EN', locale: 'en' },
  zh: { name: '简体中文', shortName: '中文', locale: 'zh-CN' },
  vi: { name: 'Tiếng Việt', shortName: 'VI', locale: 'vi' },
};

export type Language = keyof typeof languages;
export const LANGUAGES = Object.keys(languages) as Language[];

export type Values = Record<string, string | number>;

/** A message with its values, for a text that is made before its reader's language is known. */
export interface Phrase {
  message: string;
  values: Record<string, string | number | Phrase>;
}

export const phrase = (message: string, values: Phrase['values'] = {}): Phrase => ({ message, values });

export interface Translate {
  /** The message must be a literal, so that `npm run check` can find it. */
  (message: string, values?: Values): string;
  locale: string;
  /** Whether the catalog translates this message. */
  has(message: string): boolean;
  /** Gives a text, or the formatter for a message that has placeholders. */
  compile(message: string): string | IntlMessageFormat;
  say(phrase: Phrase): string;
  /** Joins items as "a, b, c". */
  list(items: string[]): string;
  /** Joins whole sentences, and leaves out those that are empty. */
  sentences(...sentences: (string | false | null | undefined)[]): string;
}

/** As in `login::Name`, this lets one English text have several translations. It is never shown. */
const CONTEXT = /^\w+::/;
const ICU_SYNTAX = /[{<]|''/;

const translators = new Map<Language, Translate>([['en', createTranslator('en', {})]]);

export async function loadLanguage(language: Language): Promise<void> {
  if (translators.has(language)) return;
  const catalog = await import(`./locales/${language}.json`, { with: { type: 'json' } });
  translators.set(language, createTranslator(languages[language].locale, catalog.default));
}

export function translator(language: Language): Translate {
  const t = translators.get(language);
  if (!t) throw new Error(`The language ${language} is not loaded.`);
  return t;
}

function createTranslator(locale: string, catalog: Record<string, string>): Translate {
  const cache = new Map<string, string | IntlMessageFormat>();
  let listFormat: Intl.ListFormat | undefined;

  const has = (message: string): boolean => Object.hasOwn(catalog, message);

  function compile(message: string): string | IntlMessageFormat {
    let compiled = cache.get(message);
    if (compiled === undefined) {
      const text = (has(message) && catalog[message]) || message.replace(CONTEXT, '');
      compiled = ICU_SYNTAX.test(text) ? new IntlMessageFormat(text, locale) : text;
      cache.set(message, compiled);
    }
    return compiled;
  }

  function t(message: string, values?: Values): string {
    const compiled = compile(message);
    return typeof compiled === 'string' ? compiled : (compiled.format(values) as string);
  }

  function say({ message, values }: Phrase): string {
    const said = Object.entries(values).map(([name, value]) => [
      name,
      typeof value === 'object' ? say(value) : value,
    ]);
    return t(message, Object.fromEntries(said));
  }

  const list = (items: string[]): string =>
    (listFormat ??= new Intl.ListFormat(locale, { style: 'narrow' })).format(items);

  const sentences: Translate['sentences'] = (...all) =>
    all.reduce<string>(
      (first, second) =>
        first && second ? t('sentences::{first} {second}', { first, second }) : first || second || '',
      '',
    );

  return Object.assign(t, { locale, has, compile, say, list, sentences });
}
