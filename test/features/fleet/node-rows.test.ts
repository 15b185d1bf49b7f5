import fc from 'fast-check';
import { readNodeRows } from '../../../src/features/fleet/node-rows.js';
import { Problem } from '../../../src/platform/errors/problem.js';
import { decodeText } from '../../../src/platform/text.js';
import { textFrom } from '../../support/arbitraries.js';

const [A, B] = ['wss://voice.example/mcp/?token=a%2B=', 'wss://voice.example/mcp/?token=b'];
const rowsOf = async (text, column?) => (await readNodeRows(text, { nameColumn: column })).rows;

test.each([
  ['plain', `厨房,${A}\nLiving room,${B}`],
  ['with headings and Windows line ends', `\uFEFFname,address\r\n厨房,${A}\r\n\r\n,\r\nLiving room,${B}\r\n`],
  ['with a title and numbered rows', `设备清单,,\n序号,设备名称,接入点地址\n1,厨房,${A}\n2,Living room,${B}`],
  ['with semicolons and quotes', `sep=;\n"Endpoint";"Name"\n"${A}";"厨房"\n"${B}";"Living room"`],
  ['copied from a sheet', `1\t厨房\t${A}\n2\tLiving room\t${B}`],
  ['from a chat window', '```csv\n' + `厨房,${A}\nLiving room,${B}\n` + '```'],
  ['with a floor beside the room', `房间号,接入点地址,楼层\n厨房,${A},1\nLiving room,${B},1`],
  ['with the floor first', `Floor,Address,Room\nGround,${A},厨房\nGround,${B},Living room`],
  ['typed', `  厨房：${A} \nLiving room ${B}`],
  ['typed with full-width commas', `厨房，${A}\n${B}，Living room`],
])('a list %s gives the same nodes', async (_, text) => {
  expect((await rowsOf(text)).map(({ name, address }) => [name, address])).toEqual([
    ['厨房', A],
    ['Living room', B],
  ]);
});

test('a quoted name keeps its comma, and rows know their line', async () => {
  expect(await rowsOf(`name,url,note\n\n"Hall, east",${A},"two\nlines"\nlonely`)).toEqual([
    { line: 3, name: 'Hall, east', address: A, description: 'two\nlines' },
    { line: 5, name: 'lonely', address: '' },
  ]);
});

test('numbers and a leading # are names too, and the person may choose another column', async () => {
  const names = async (text, column?) => (await rowsOf(text, column)).map(({ name }) => name);
  const sheet = `房间号,接入点地址,楼层\n101,${A},一楼\n102,${B},一楼`;
  expect(await names(`# 1 Lobby,${A}\n# 2 Bar,${B}`)).toEqual(['# 1 Lobby', '# 2 Bar']);
  expect([await names(sheet), await names(sheet, 3), await names(sheet, 0)]).toEqual([
    ['101', '102'],
    ['一楼', '一楼'],
    ['', ''],
  ]);
  expect((await readNodeRows(sheet)).columns).toEqual([
    { label: '房间号', use: 'name' },
    { label: '接入点地址', use: 'address' },
    { label: '楼层', use: null, variable: '楼层' },
  ]);
  expect(JSON.stringify((await readNodeRows(`a,${B}`)).columns)).not.toContain('token=b');
});

test.each([
  [`1,101,${A}\n1,102,${B}`, ['101', '102']],
  [`房间号,接入点地址,楼层名称\n101,${A},一楼\n102,${B},一楼`, ['101', '102']],
  [`# old: ${A}\nKitchen: ${B}`, ['Kitchen']],
  [`# ${A}\n# 1 Lobby ${B}`, ['# 1 Lobby']],
])('floors and lines commented out give no names: %j', async (text, names) => {
  expect((await rowsOf(text)).map(({ name }) => name)).toEqual(names);
});

test('a quote that never closes is named by its line', async () => {
  await expect(rowsOf(`a,${A}\n"b,${B}`)).rejects.toThrow('line 2');
});

test.each([
  ['UTF-8 with a mark', Buffer.from('\uFEFF厨房')],
  ['UTF-16', Buffer.from('\uFEFF厨房', 'utf16le')],
  ['UTF-16, big end first', Buffer.from('\uFEFF厨房', 'utf16le').swap16()],
  ['GBK', Buffer.from([0xb3, 0xf8, 0xb7, 0xbf])],
])('%s is decoded', (_, bytes) => {
  expect(decodeText(bytes)).toBe('厨房');
});

test('any text gives rows or a problem', async () => {
  const pieces = fc.array(
    fc.oneof(fc.constantFrom(A, ',', ';', '"', '\n', '\r', '\t', 'address', ' '), fc.string()),
  );
  const read = async (text) => {
    try {
      return Array.isArray(await rowsOf(text));
    } catch (error) {
      return error instanceof Problem;
    }
  };
  await fc.assert(
    fc.asyncProperty(pieces, async (parts) => void expect(await read(parts.join(''))).toBe(true)),
  );
});

test('any list of nodes gives rows or an explained failure', async () => {
  await fc.assert(
    fc.asyncProperty(
      textFrom('wss://a/?token=1', ',', ';', '\t', '"', '\n', '\r', ' ', '地址', 'name', '：', '#', '\uFEFF'),
      async (text) => {
        const outcome = await rowsOf(text).catch((error) => error);
        expect(outcome instanceof Problem || Array.isArray(outcome)).toBe(true);
      },
    ),
  );
});

test('a long list is read whole, with its lines and its quoted line breaks', async () => {
  const rows = await rowsOf(Array.from({ length: 3000 }, (_, n) => `"厨\n房${n}",${A}${n}`).join('\n'));
  expect(rows).toEqual(
    Array.from({ length: 3000 }, (_, n) => ({ line: 2 * n + 1, name: `厨\n房${n}`, address: `${A}${n}` })),
  );
});

test.each(['NFC', 'NFD'])('Vietnamese headings are understood in %s', async (form) => {
  const headings = 'STT,Mã,Tên thiết bị,Địa chỉ điểm kết nối,Ghi chú,Hồ sơ'.normalize(form);
  const { rows } = await readNodeRows(`${headings}\n1,a7,Bếp,${A},Tầng 1,Nhà`, { hasProfiles: true });
  expect(rows).toEqual([{ line: 2, name: 'Bếp', address: A, description: 'Tầng 1', profile: 'Nhà' }]);
});
