import { type Language, LANGUAGES, languages } from '../../../../src/contracts/language';

const ROOT = '../../../../';

const fromRoot = <T>(files: Record<string, T>): Map<string, T> =>
  new Map(Object.entries(files).map(([path, file]) => [path.slice(ROOT.length), file]));

/** Loads a page's Markdown, by its path in the repository. */
export const pages = fromRoot(
  import.meta.glob<string>(['../../../../{README*,CHANGELOG}.md', '../../../../docs/**/*.md'], {
    query: '?raw',
    import: 'default',
  }),
);

/** A picture's URL, by its path in the repository. */
export const pictures = fromRoot(
  import.meta.glob<string>('../../../../docs/**/*.png', { query: '?url', import: 'default', eager: true }),
);

/** The language of a page, which its path tells: `README.zh-CN.md`, or `docs/zh-CN/…`. */
export const localeOfPage = (path: string): string =>
  LANGUAGES.map((code) => languages[code].locale).find((locale) => path.split(/[./]/).includes(locale)) ??
  'en';

/** The same page in another language, if it has been translated. */
export function translationOf(path: string, language: Language): string | undefined {
  const [from, to] = [localeOfPage(path), languages[language].locale];
  const english = path.replace(`README.${from}`, 'README').replace(`docs/${from}/`, 'docs/');
  if (language === 'en') return english;
  const translated = english.replace('README', `README.${to}`).replace('docs/', `docs/${to}/`);
  return translated !== english && pages.has(translated) ? translated : undefined;
}
