import { webhookRequest } from '../../../src/features/alerts/webhook.js';

describe('webhook formats', () => {
  const request = (format, text = 'A <b> & c', secret?): any =>
    webhookRequest(
      { url: 'https://hook.example/?key=k', format, secret, afterSeconds: 1 },
      { down: [], recovered: [] },
      text,
      1_700_000_000_123,
    );

  test.each([
    ['slack', { text: 'A ‹b› &amp; c', mrkdwn: false }],
    ['feishu', { msg_type: 'text', content: { text: 'A ‹b› & c' } }],
    ['dingtalk', { msgtype: 'text', text: { content: 'A ‹b› & c' } }],
    ['wecom', { msgtype: 'text', text: { content: 'A ‹b› & c' } }],
  ])('%s', (format, body) => {
    expect(request(format)).toEqual({ url: 'https://hook.example/?key=k', body });
  });

  test('the signatures equal those that openssl computes', () => {
    expect(request('feishu', 'a', 'SEC').body).toMatchObject({
      timestamp: '1700000000',
      sign: 'yKzlnG5gJbbUvULgjP0QN/V99n1fNH31XG8Rrvl9pfk=',
    });
    expect(Object.fromEntries(new URL(request('dingtalk', 'a', 'SEC').url).searchParams)).toEqual({
      key: 'k',
      timestamp: '1700000000123',
      sign: 'JAZy9Uq81Yr1Y+a6f9W0sf2UPnxJG+1FSZ21g9nsxwo=',
    });
  });

  test('a long text is cut to 2,048 bytes, between characters', () => {
    expect(request('wecom', '障'.repeat(1000)).body.text.content).toBe('障'.repeat(682));
  });
});
