import type { Language } from '../language';

const ROOT = '../../../../';

const fromRoot = <T>(files: Record<string, T>): Map<string, T> =>
  new Map(Object.entries(files).map(([path, file]) => [path.slice(ROOT.length), file]));

/** Loads a page's Markdown, by its path in the repository. */
export const pages = fromRoot(
  import.meta.glob<string>(['../../../../{README,README.zh-CN,CHANGELOG}.md', '../../../../docs/**/*.md'], {
    query: '?raw',
    import: 'default',
  }),
);

/** A picture's URL, by its path in the repository. */
export const pictures = fromRoot(
  import.meta.glob<string>('../../../../docs/**/*.png', { query: '?url', import: 'default', eager: true }),
);

/** The same page in another language, if it has been translated. */
export function translationOf(path: string, language: Language): string | undefined {
  const english = path.replace(/\.zh-CN|zh-CN\//, '');
  const chinese = english.replace('README', 'README.zh-CN').replace('docs/', 'docs/zh-CN/');
  if (language === 'en') return english;
  return chinese !== english && pages.has(chinese) ? chinese : undefined;
}
