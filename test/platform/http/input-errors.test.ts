import { createServer } from 'node:net';
import { sayFault } from '../../../src/contracts/faults.js';
import { translator } from '../../../src/contracts/language.js';
import { serve } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({ SWITCHBOARD_CONNECT_TIMEOUT_MS: '500' });
});

test.each([
  ['PATCH', '/settings', { tokenBudget: '' }, 'This must be a number.', '这里必须是数字。'],
  ['PATCH', '/settings', { tokenBudget: 1 }, 'This must be at least 100.', '不能小于 100。'],
  [
    'PATCH',
    '/settings',
    { language: 'de' },
    'This must be one of: en, zh, vi.',
    '只能是以下之一：en, zh, vi。',
  ],
  ['POST', '/mcp-servers', {}, 'This is required.', '此项必填。'],
  ['POST', '/mcp-servers', { name: ' ' }, 'A name is needed.', '请填写名称。'],
  [
    'PUT',
    '/alerts',
    { url: 'hook' },
    'This needs a url that starts with https:// or http://.',
    '这里需要一个以 https:// 或 http:// 开头的网址。',
  ],
])(
  '%s %s with %j is refused in plain words of both languages',
  async (method, path, input, english, chinese) => {
    const { body } = await gateway.request(method, `/api${path}`, input);
    expect([body.detail, sayFault(translator('zh'), { ...body, message: body.detail })]).toEqual([
      english,
      chinese,
    ]);
  },
);

test('testing a provider that hangs ends, and says so', async () => {
  const { port } = await serve(createServer());
  const { body } = await gateway.request('POST', '/api/chat-provider/test', {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    model: 'm',
  });
  expect(body.code).toBe('provider_timeout');
});
