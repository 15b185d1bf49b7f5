import fc from 'fast-check';
import { translator } from '../../../src/contracts/language.js';
import { nextPart } from '../../../src/engine/calls/answers/parts.js';
import { select } from '../../../src/engine/calls/answers/selection.js';
import { shrink as shrinkForOwner } from '../../../src/engine/calls/answers/shrink.js';
import { shrink } from '../../../src/engine/calls/answers/shrinking.js';
import { jsonBytes } from '../../../src/engine/calls/text-size.js';
import { parcelList } from '../../support/parcels.js';

/** Every part of a text. `room` may be a function of the part's index. */
function partsOf(text, room: any = 1000, { find, language = 'en' }: any = {}) {
  const parts = [];
  for (let rest: any = { text }; rest;) {
    const bytes = typeof room === 'number' ? room : room(parts.length);
    const options = { room: bytes, ticketId: 'acdefh', find: parts.length ? undefined : find };
    const part = nextPart(rest, options, translator(language));
    expect(jsonBytes(part.text)).toBeLessThanOrEqual(bytes);
    parts.push(part.text);
    rest = part.rest;
  }
  return parts;
}
const NOTE = /\n\n\[(Cut here|End|未完|完)\] [^\n]*$/;
const bodyOf = (part) => part.replace(NOTE, '');
const noteOf = (part) => NOTE.exec(part)?.[0].trim();

describe('making smaller', () => {
  test('JSON loses white space and escapes, and nothing else', () => {
    const json =
      '{\n "id": 12345678901234567890, "a b": [ 1.50, -0, 1E400 ],\r\n\t"a b": "\\u706f \\/ \\" \\n \\ud83d" }';
    const small = '{"id":12345678901234567890,"a b":[1.50,-0,1E400],"a b":"灯 / \\" \\n \\ud83d"}';
    expect(shrink(json)).toBe(small);
    expect(shrink(`Found: ${json}\n${json}\n[ not,  json ]\n[1,  2] or so`)).toBe(
      `Found: ${small}\n${small}\n[ not,  json ]\n[1,  2] or so`,
    );
    fc.assert(
      fc.property(fc.array(fc.jsonValue({ stringUnit: 'binary' })), (value) =>
        expect(shrink(JSON.stringify(value, null, 3))).toBe(JSON.stringify(value)),
      ),
    );
  });

  test('a web page becomes its text', () => {
    const page = `<!DOCTYPE html><html><head><title>Trains</title><style>p { color: red }</style>
      <script>let a = '<p>no</p>'</script></head><body><h1>Today</h1><p>Fish &amp; <a href="/x">chips</a>
      <img src="a.png" alt="a plate"></p><table><tr><th>G1</th><td>08:00</td></tr><tr><td>G2</td><td>09:00</td></tr></table>
      <ul><li>one<li>two</ul></body></html>`;
    expect(shrink(`Contents of the page:\n${page}`)).toBe(
      'Contents of the page:\nTrains\n\n\nToday\n\nFish & chips a plate\n\n| G1 | 08:00 \n| G2 | 09:00 \n\n * one\n * two',
    );
    expect(
      shrink('<html><body><b>1</b><i>25</i> 10<sup>2</sup> <del>99</del>79</body></html>\n<next=abc>'),
    ).toBe('1 25 10^2 ~~99 ~~79\n<next=abc>');
    expect(shrink('<table><tr><td><p>a</p></td><td><div>b</div></td></tr></table>').trim()).toBe('| a | b');
    expect(shrink('<div><p>a</p><p>b</p></div>\n')).toBe('a\n\nb');
  });

  test.each([
    ['Markdown', '<p align="center">Logo</p>\n\n# Title\n\nList<T> of things'],
    ['prose about a tag', 'Start with this tag: <html>\n\nUse List<String> when a<b.'],
    ['XML', '<?xml version="1.0"?><rss><item price="3"/></rss>'],
    ['quoted code', 'Write:\n```\n<html><b>x</b></html>\n```'],
    ['a page in JSON', '{"page":"at: <html><b>x</b></html>"}'],
    ['a page with no text', '<html><script>start()</script></html>'],
    ['a page too deep to read', `<html>${'<b><div>'.repeat(100_000)}x`],
    ['brackets that never close', '[\n'.repeat(200_000)],
    ['quotes that never close', `[${'\\"'.repeat(500_000)}`],
  ])('%s stays as it is', async (_, text) =>
    expect((await shrinkForOwner('owner', text)) === text).toBe(true),
  );
});

describe('cutting', () => {
  const rooms = fc.integer({ min: 880, max: 3000 });
  const languages = fc.constantFrom('en', 'zh');
  const string = (maxLength) =>
    fc.string({ unit: fc.constantFrom(...Array.from('ab .。"\\\n\u0001灯😀')), maxLength, size: 'max' });

  /** Each number and each string of a value, by its keys. A string in parts is joined. */
  function leavesIn(value, path = '', leaves = {}) {
    if (typeof value !== 'object') leaves[path] = `${leaves[path] ?? ''}${value}`;
    else
      for (const [key, item] of Object.entries(value))
        leavesIn(item, Array.isArray(value) ? path : `${path}/${key}`, leaves);
    return leaves;
  }

  test('every part of JSON fits, is JSON, and together they hold all of it in order', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(fc.nat(), string(30), string(1500)),
        fc.array(tie('value'), { maxLength: 5, size: 'max' }),
        fc.dictionary(string(20), tie('value'), { maxKeys: 4 }),
      ),
    }));
    fc.assert(
      fc.property(
        fc.array(value, { minLength: 1, maxLength: 4 }),
        rooms,
        languages,
        (list, room, language) => {
          const leaves = {};
          for (const part of partsOf(JSON.stringify(list), room, { language }))
            leavesIn(JSON.parse(bodyOf(part)), '', leaves);
          expect(leaves).toEqual(leavesIn(list));
        },
      ),
      { numRuns: 60 },
    );
  });

  test('the parts of prose join to the whole, also when the room changes between them', () => {
    fc.assert(
      fc.property(string(6000), fc.array(rooms, { minLength: 1 }), languages, (text, sizes, language) => {
        const parts = partsOf(`a${text}`, (index) => sizes[index % sizes.length], { language });
        expect(parts.map(bodyOf).join('')).toBe(`a${text}`);
      }),
    );
  });

  test('a part says which of how many it holds, and the first has the small fields', () => {
    const parts = partsOf(shrink(parcelList()), 8100);
    const values = parts.map((part) => JSON.parse(bodyOf(part)));
    const [first, second] = values.map(({ data }) => data.parcels.length);
    expect([parts.length, values[0].total]).toEqual([3, 128]);
    expect(noteOf(parts[0])).toMatch(
      new RegExp(`^\\[Cut here\\] parcels: items 1-${first} of 128\\. .*"find".* ticket acdefh$`),
    );
    expect(noteOf(parts[2])).toBe(`[End] parcels: items ${first + second + 1}-128 of 128.`);
  });

  test('the list is what is counted, also beside more fields than it has items', () => {
    const fields = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`k${n}`, n]));
    const [first] = partsOf(JSON.stringify({ ...fields, rows: Array(20).fill('x'.repeat(90)) }));
    expect(noteOf(first)).toMatch(/rows: items 1-\d of 20/);
  });

  test.each([
    ['nested too deep', `${'['.repeat(3000)}${']'.repeat(3000)}`],
    ['with a key too long', `{"${'k'.repeat(3000)}":[1,2]}`],
    ['with a number too long', `[${'1'.repeat(3000)}]`],
    ['past the limit', `[${'1,'.repeat(700_000)}1]`],
  ])('JSON %s is cut as text', (_, text) => {
    expect(
      partsOf(text, text.length > 9000 ? 200_000 : 1000)
        .map(bodyOf)
        .join('') === text,
    ).toBe(true);
  });
});

describe('finding', () => {
  const parcels = shrink(parcelList());
  const find = (query, text = parcels) => partsOf(text, 2000, { find: query });

  test.each(['den ban', 'bàn đèn'])('%s finds Vietnamese that is not composed', (query) => {
    const lamp = 'Đèn bàn'.normalize('NFD');
    expect(bodyOf(find(query, `${'Quạt trần\n'.repeat(400)}${lamp}\n`)[0]).trim()).toBe(lamp);
  });

  test.each(['sf000120', '0120', '张三', 'out for delivery', 'deliveries 张三', '张三的快递'])(
    '%s gives one parcel',
    (query) => {
      const [part, ...more] = find(query);
      expect([JSON.parse(bodyOf(part)).data.parcels.map(({ number }) => number), more]).toEqual([
        ['SF000120'],
        [],
      ]);
      expect(part).toMatch(/90071992547409930120.*items 120 of 128/s);
      expect(part.includes('No full match')).toBe(query === '张三的快递');
    },
  );

  test('many matches come in parts, and none is said to be none', () => {
    const parts = find('李四');
    expect(parts.flatMap((part) => JSON.parse(bodyOf(part)).data.parcels)).toHaveLength(127);
    expect(noteOf(parts.at(-1))).toMatch(/127 found.*-128 of 128/);
    for (const query of ['SF999', '.*', '王五'])
      expect(find(query)).toEqual([expect.stringMatching(/^Nothing/)]);
    expect(find('1', '1,'.repeat(600_000))).toEqual([expect.stringContaining('past the 1000000 characters')]);
  });

  const many = (item) => Array.from({ length: 300 }, () => item);
  test.each([
    [
      'the key of a long list',
      JSON.stringify({ beijing: many(10_000), shanghai: many(20_000) }),
      'shanghai',
      /^{"shanghai":\[20000/,
    ],
    ['JSON within a string', JSON.stringify({ body: parcelList() }), '张三', /u5f20/],
    ['JSON after a lead', shrink(`Found 128 parcels ${parcelList()}`), '张三', /SF000120/],
    [
      'a long record, with its other fields',
      JSON.stringify([
        { id: 7, to: 'Mei', log: many('somewhere') },
        { id: 8, to: 'Li' },
      ]),
      'mei',
      /^\[{"id":7,"to":"Mei"}\]/,
    ],
    [
      'a table, with its header',
      `to,parcel\n${'Li,1\n'.repeat(900)}Mei,2\n`,
      'mei',
      /^to,parcel\nMei,2\n.*1 found/s,
    ],
  ])('finds in %s', (_, text, query, expected) => expect(find(query, text)[0]).toMatch(expected));

  test.each([
    ['a list of YAML', (n) => `- names: Lamp ${n}\n  state: 'on'\n  attributes:\n    brightness: ${n}\n`],
    ['an indented list', (n) => `  - names: Lamp ${n}\r\n    state: 'on'\r\n`],
    ['a map of YAML', (n) => `Lamp ${n}:\n\tstate: on\n`],
    ['a numbered list', (n) => `${n}. Lamp ${n}\nis on\n`],
    ['repeated keys', (n) => `Name: Lamp ${n}\nState: on\n`],
  ])('a record of %s is one item, also from within JSON', (_, record) => {
    const text = `Live Context:\n${Array.from({ length: 200 }, (__, n) => record(n)).join('')}`;
    const found = (within) => bodyOf(partsOf(within, 1000, { find: 'lamp 120' })[0]);
    expect(found(text)).toBe(record(120));
    expect(JSON.parse(found(JSON.stringify({ success: true, result: text }))).result).toBe(record(120));
    for (const part of partsOf(text).slice(1)) expect(part).toMatch(/^[^\n]*Lamp/);
  });

  test('prose gives its paragraphs, also from within JSON', () => {
    const prose = Array.from(
      { length: 90 },
      (_, n) => `Day ${n}.\nIt was ${n === 70 ? 'snowing' : 'dry'} again.\n\n`,
    ).join('');
    expect(find('snow', prose)).toEqual([
      'Day 70.\nIt was snowing again.\n\n\n\n[End] 1 found. Here: items 71 of 90.',
    ]);
    expect(JSON.parse(bodyOf(find('snow', JSON.stringify({ diary: prose }))[0]))).toEqual({
      diary: 'Day 70.\nIt was snowing again.\n\n',
    });
  });
});

test.each([
  ['[].name', ['{"name":"a"}', '{"name":"b"}'], '["a","b"]'],
  ['[].name', ['{"name":"a"}'], '["a"]'],
  ['[?size > `1`].{n: name}', ['{"name":"a","size":2}'], '[{"n":"a"}]'],
  ['name', ['{"name":"a"}'], 'a'],
  ['name', ['{"name":"a"}', '{"name":"b"}'], '["a","b"]'],
  ['name', ['show({"name":"a"});'], 'a'],
  ['[].other', ['{"name":"a"}'], undefined],
])('the select %s picks from the texts %j', (expression, texts, picked) =>
  expect((select({ texts }, expression) as any).text).toBe(picked),
);
