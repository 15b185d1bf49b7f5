const ROOT = '../../../../../';

const fromRoot = <T>(files: Record<string, T>): Map<string, T> =>
  new Map(Object.entries(files).map(([path, file]) => [path.slice(ROOT.length), file]));

/** Loads a page's Markdown, by its path in the repository. */
export const pages = fromRoot(
  import.meta.glob<string>(
    ['../../../../../{README,README.zh-CN,CHANGELOG}.md', '../../../../../docs/**/*.md'],
    {
      query: '?raw',
      import: 'default',
    },
  ),
);

/** A picture's URL, by its path in the repository. */
export const pictures = fromRoot(
  import.meta.glob<string>('../../../../../docs/**/*.png', { query: '?url', import: 'default', eager: true }),
);
