import fc from 'fast-check';
import { heartbeat, uptime } from '../../src/features/activity/uptime.js';
import { planAlert } from '../../src/features/alerts/alert-plan.js';
import { webhookRequest } from '../../src/features/alerts/webhook.js';
import { DAY_MS } from '../../src/platform/time.js';

const HOUR = 3_600_000;
const now = 100 * DAY_MS;
const stretch = (fromHours, toHours?, cause = null): any => ({
  startedAt: new Date(now - fromHours * HOUR),
  endedAt: toHours === undefined ? null : new Date(now - toHours * HOUR),
  cause,
});

test('uptime and the heartbeat count from the first connection', () => {
  const stretches = [stretch(3, 2.25, { code: 'endpoint_silent' }), stretch(1)];
  const first = stretches[0].startedAt;
  expect(uptime(stretches, first, DAY_MS, now)).toBeCloseTo(1.75 / 3);
  expect(uptime([], null, DAY_MS, now)).toBeNull();
  expect(heartbeat(stretches, first, now).slice(-8)).toEqual([
    'none',
    'none',
    'up',
    'mixed',
    'down',
    'down',
    'up',
    'up',
  ]);
});

test('uptime stays between none and all of the time', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 1000 }), { minLength: 1 }), (hours) => {
      const edges = hours.toSorted((a, b) => b - a);
      const stretches = edges.flatMap((edge, index) => (index % 2 ? [] : stretch(edge, edges[index + 1])));
      const share = uptime(stretches, stretches[0].startedAt, DAY_MS, now);
      expect(share >= 0 && share <= 1).toBe(true);
    }),
  );
});

test('an alert waits for the set time, takes along those that fell soon after, and gathers recoveries', () => {
  const plan = (states, told = []) => {
    const subjects = Object.entries<any>(states).map(([id, [isDown, seconds]]): any => ({
      id,
      isDown,
      since: now - seconds * 1000,
    }));
    const { down, recovered } = planAlert(subjects, new Set(told), 120_000, now);
    return [down, recovered].map((list) => list.map(({ id }) => id).join(''));
  };
  expect(plan({ a: [true, 119] })).toEqual(['', '']);
  expect(plan({ a: [true, 120], b: [true, 80], blip: [true, 2] })).toEqual(['ab', '']);
  expect(plan({ a: [false, 5], b: [true, 500] }, ['a', 'b'])).toEqual(['', '']);
  expect(plan({ a: [false, 90], b: [true, 500] }, ['a', 'b'])).toEqual(['', 'a']);
  expect(plan({ a: [false, 5], b: [false, 0] }, ['a', 'b'])).toEqual(['', 'ab']);
});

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
