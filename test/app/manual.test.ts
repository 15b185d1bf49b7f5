import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import { findingSchema } from '../../src/engine/diagnosis/findings.js';

const read = (path) => readFileSync(path, 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const proseOf = (page) => read(page).replace(/^```[^]*?^```/gm, '');

const PAGES = ['README.md', 'README.zh-CN.md', 'README.vi.md', 'CHANGELOG.md', ...filesIn('docs', '.md')];

function anchorsOf(page) {
  const slugger = new Slugger();
  return all(proseOf(page), /^#+ (.+)/gm).map((heading) => slugger.slug(heading));
}

function exists(target) {
  const [path, anchor] = target.split('#');
  return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
}

const linksOf = (page) =>
  all(proseOf(page), /\]\((?!https?:)([^)]+)\)/g).map((link) =>
    link.startsWith('#') ? page + link : join(dirname(page), link),
  );

test('every link and picture of the manual exists', () => {
  expect(PAGES.flatMap(linksOf).length).toBeGreaterThan(100);
  expect(PAGES.flatMap(linksOf).filter((link) => !exists(link))).toEqual([]);
});

test('every page that a screen links to exists', () => {
  const links = filesIn('apps/dashboard/src', '.tsx').flatMap((file) => all(read(file), /manual="([^"]+)"/g));
  const isQuoted = ([page, code]) => read(`docs/${page}`).includes(`\`${code}\``);
  expect(links.length).toBeGreaterThan(10);
  expect(links.filter((link) => !exists(`docs/${link}`) && !isQuoted(link.split('#')))).toEqual([]);
});

test.each([
  ['README.md', 'docs'],
  ['README.zh-CN.md', 'docs/zh-CN'],
  ['README.vi.md', 'docs/vi'],
])('%s leads to every page, and its troubleshooting has every finding', (readme, folder) => {
  const wanted = readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => [join(folder, name), join('docs', name)].find(existsSync));
  expect(wanted.filter((page) => !linksOf(readme).includes(page))).toEqual([]);
  const troubleshooting = read(join(folder, 'troubleshooting.md'));
  expect(findingSchema.shape.code.options.filter((code) => !troubleshooting.includes(`\`${code}\``))).toEqual(
    [],
  );
});
