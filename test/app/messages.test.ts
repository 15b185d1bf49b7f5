import { faultsIn } from '../../scripts/check-messages.js';

const LIST = { 'src/contracts/language.ts': 'export const languages = { en: {}, zh: {} };' };
const check = (code, zh) => faultsIn({ ...LIST, 'src/a.tsx': code }, { zh });

const HELLO = `t('Hello {name}', { name })`;

test.each([
  [HELLO, {}, 'zh.json lacks: "Hello {name}"'],
  [HELLO, { 'Hello {name}': '' }, 'zh.json lacks: "Hello {name}"'],
  ['', { Hello: '你好' }, 'zh.json does not need: "Hello"'],
  [HELLO, { 'Hello {name}': '你好 {name' }, 'zh.json has invalid ICU for: "Hello {name}"'],
  [HELLO, { 'Hello {name}': '你好 {nom}' }, 'zh.json has other placeholders for: "Hello {name}"'],
  [HELLO, { 'Hello {name}': "你好 '{name}'" }, 'zh.json has other placeholders for: "Hello {name}"'],
  [HELLO, { 'Hello {name}': '<name>你好</name>' }, 'zh.json has another tag, date or case'],
  [HELLO, { 'Hello {name}': '你好 {name, date}' }, 'zh.json has another tag, date or case'],
  [
    HELLO,
    { 'Hello {name}': '{name, select, 妈妈 {您好} other {你好}}' },
    'zh.json has another tag, date or case',
  ],
  [`t('<b>Hello</b>', { b })`, { '<b>Hello</b>': '<b>你好</b>' }, 'src/a.tsx:1: only rich takes a tag'],
  [`t('A'); t('B')`, { B: '乙', A: '甲' }, 'zh.json is not sorted at: "A"'],
  [`t('Use {{var.room}}')`, {}, 'src/a.tsx:1: the message is not valid ICU'],
  ['t(`Hello ${name}`)', {}, 'src/a.tsx:1: write the message and its values as literals'],
  [`phrase('Hello {name}', values)`, { 'Hello {name}': '{name}' }, 'as literals'],
  [`reason('Hello {name}')`, { 'Hello {name}': '你好 {name}' }, 'src/a.tsx:1: {name} gets no value'],
  [`rich('<b>Hello</b>', {})`, { '<b>Hello</b>': '<b>你好</b>' }, 'src/a.tsx:1: {b} gets no value'],
  [`context.t('Hello', { name })`, { Hello: '你好' }, 'src/a.tsx:1: the value name is not used'],
])('the message check refuses %s with the catalog %j', (code, zh, fault) => {
  expect(check(code, zh)).toEqual([expect.stringContaining(fault)]);
});

test('a language that has no catalog lacks every message, the sentences of problems too', () => {
  const codes = `export const problemCodes = { gone: [404, '{name} is gone.'] };`;
  expect(faultsIn({ ...LIST, 'src/contracts/problem-codes.ts': codes }, {})).toEqual([
    'zh.json lacks: "{name} is gone."',
  ]);
});

test('a catalog must be of a listed language', () => {
  expect(faultsIn(LIST, { zh: {}, fr: {} })).toEqual([expect.stringContaining('fr.json is not listed')]);
});

test('a translation may do without a plural, and may use another of the given values', () => {
  const [tools, more] = ['{count, plural, one {# tool} other {# tools}}', 'and {more} more'];
  const code = `t('${tools}', { count }); t('${more}', { more, total })`;
  expect(check(code, { [more]: '等 {total} 项', [tools]: '{count} 个工具' })).toEqual([]);
});
