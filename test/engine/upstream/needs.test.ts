import fc from 'fast-check';
import '../../../src/app/drivers.js';
import { maskDefinition, reviseDefinition } from '../../../src/engine/upstream/definition.js';
import { allNeedsOf, fillNeeds, needsOf } from '../../../src/engine/upstream/needs/needs.js';

const withVariable = (value) => reviseDefinition({ command: 'server', env: { SETTING: value } });
const filledWith = (input, value): any => {
  const definition = reviseDefinition(input);
  return fillNeeds(definition, { [needsOf(definition)[0].id]: value });
};

test.each([
  'YOUR_API_KEY',
  'your-api-key-here',
  'sk-YOUR_KEY',
  'your api key',
  '<token>',
  '<Your Access Token>',
  '你的密钥',
  '您在高德官网上申请的key',
  '请填写密钥',
  '/path/to/notes',
  '/ABSOLUTE/PATH/TO/vault',
  'C:\\Users\\username\\Desktop',
  'ghp_xxxxxxxx',
  'API_KEY_HERE',
  'REPLACE_ME',
  '[YOUR_API_KEY]',
  '{{YOUR_API_KEY}}',
  '{MAPS_API_KEY}',
  '$OTHER_KEY',
  'INSERT_API_KEY',
  'Enter your API key',
  'changeme',
  'your-email@example.com',
  '<your_email@example.com>',
  'C:\\Users\\YourName\\My Documents',
  'sk-...',
  '填写服务地址, 如 https://a 或 https://b',
  '请填写密钥（在 https://a/keys?tab=1 申请）',
  '你的令牌，例如：abc.123',
  '填你的key',
  '这里填key',
  '在此输入密钥',
  '换成你自己的token',
  'điền_mã_api_key_của_bạn_vào_đây',
  'điền-api-key-cua-ban-vao-day',
  'điền-key-Google-AI-Studio',
  'điền_key',
  'MÃ_API_KEY_CỦA_BẠN',
  'mat_khau_mysql_cua_ban',
  'DAN_RPC_URL_VAO_DAY',
  'THAY_EMAIL_CUA_BAN@gmail.com',
  'API key của bạn',
  'Dán token của bạn vào đây',
  'Nhập mật khẩu (ít nhất 8 ký tự)',
  '/đường/dẫn/tới/thư_mục',
  'C:\\duong\\dan\\server.py',
  'đường_dẫn_đến_thư_mục',
  'khóa_của_bạn'.normalize('NFD'),
  'PASTE_TOKEN',
  'insert-access-token',
  'api key here',
  'Put the token here',
  'paste token',
  'Enter your API key (see https://a/keys)',
  'your server, e.g. https://a',
])('%s is a placeholder, and a value takes its place whole', (text) => {
  expect(filledWith(withVariable(text), 'real').env).toEqual({ SETTING: 'real' });
});

test.each([
  'sk-4f9a0c2e7b1d',
  'yourtown',
  'Asia/Shanghai',
  'Mei <mei@example.com>',
  '你好',
  '/srv/notes',
  'a < b',
  'https://example.com/xxxl-shirts',
  '../notes',
  'correct-your-horse-battery',
  'kP9<mQz!Lw>7r',
  '我是你的助手',
  'Loading ...',
  '填充',
  '语音输入',
  'cover.cua_ban_cong',
  'Trợ lý của bạn',
  'Không bao giờ tiết lộ mật khẩu của bạn',
  'điền-kinh',
  'dien_thoai',
  'dan_token_9f8a7b6c',
  'Đèn phòng khách',
  '/srv/duong/danh-sach',
  'ENTER_KEY',
  'put-token.js',
  'You are here',
])('%s is none', (text) => {
  expect(needsOf(withVariable(text))).toEqual([]);
});

test('a value fills only its own part, also when it is pasted with what stands before it', () => {
  const input = { url: 'https://example.com/mcp', headers: { Authorization: 'Bearer YOUR_TOKEN' } };
  for (const value of ['abc', 'Bearer abc', ' abc\n'])
    expect(filledWith(input, value).headers).toEqual({ Authorization: 'Bearer abc' });
});

test.each([
  ['Bearer api key here', 'Bearer real'],
  ['https://a/PASTE_TOKEN/mcp', 'https://a/real/mcp'],
  ['Bearer token của bạn', 'Bearer real'],
  ['https://a/?token=TOKEN_MOI_CUA_BAN&lang=vi', 'https://a/?token=real&lang=vi'],
  ['你的用户,你的密码', 'real,你的密码'],
  ['https://a/你的编号/mcp', 'https://a/real/mcp'],
  ['https://a/?key=填写密钥（必填）&lang=zh', 'https://a/?key=real&lang=zh'],
])('the first hint in %s ends before what is not a part of it', (text, filled) => {
  expect(filledWith(withVariable(text), 'real').env.SETTING).toBe(filled);
});

test('a given value that looks like a placeholder is not asked for again, until it is edited', () => {
  const filled = filledWith(withVariable('<tag>'), '<b>');
  expect([filled.env.SETTING, needsOf(filled)]).toEqual(['<b>', []]);
  expect(needsOf(reviseDefinition({ timeoutMs: 5 }, filled))).toEqual([]);
  expect(needsOf(reviseDefinition({ env: { SETTING: 'YOUR_KEY' } }, filled))).toHaveLength(1);
});

test('what was guessed of a placeholder does not hold for its value', () => {
  expect(filledWith({ command: 'server', env: { AUTH: '<mode>' } }, 'disabled').secretNames).toEqual([]);
});

test('a value that its config calls a password is secret, however it looks', () => {
  const input = {
    command: 'server',
    env: { DOOR: '${door}' },
    unsetVariables: ['door'],
    inputs: { door: { isSecret: true } },
  };
  expect(filledWith(input, 'sesame').secretNames).toEqual(['DOOR']);
});

test('a quote at one end of a password stays', () => {
  expect(filledWith(withVariable('<password>'), `pa55word'`).env.SETTING).toBe(`pa55word'`);
});

test('a value in a query adds no parameter', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z][a-z&=#?/ 你]{0,12}[a-z]$/), (value) => {
      const { url } = filledWith({ url: 'https://example.com/mcp?key=YOUR_KEY&lang=zh' }, value);
      expect(Object.fromEntries(new URL(url).searchParams)).toEqual({ key: value, lang: 'zh' });
    }),
  );
});

test('two placeholders of one string have a field each, and the secret one is never shown', () => {
  const definition = reviseDefinition({ command: 'server', args: ['<user>:<password>'] });
  const [user, password] = needsOf(definition);
  expect([user, password]).toMatchObject([{ label: 'user', isSecret: false }, { isSecret: true }]);
  const filled = fillNeeds(definition, { [user.id]: 'mei', [password.id]: 'open-sesame' });
  expect(needsOf(filled)).toEqual([]);
  expect(JSON.stringify(filled)).toContain('open-sesame');
  expect(JSON.stringify(maskDefinition(filled))).not.toContain('open-sesame');
});

test('an empty key is offered in a draft, and is no finding', () => {
  const definition = reviseDefinition({ command: 'server', env: { API_KEY: '', COLOUR: '' } });
  expect(allNeedsOf(definition)).toMatchObject([{ label: 'API_KEY', isOptional: true }]);
  expect(needsOf(definition)).toEqual([]);
});

test('a value for what is no longer needed is refused', () => {
  expect(() => fillNeeds(withVariable('real'), { 'env.SETTING': 'other' })).toThrow('does not need a value');
});

test.each([
  ['mật_khẩu_của_bạn', true],
  ['khóa của bạn', true],
  ['mã_truy_cập_của_bạn', true],
  ['tài khoản của bạn', false],
])('whether %s asks for a secret: %s', (text, isSecret) => {
  expect(needsOf(withVariable(text))).toMatchObject([{ isSecret }]);
});
