import { ReplyMeter } from '../../../src/engine/upstream/reply-meter.js';

const KIB = 1024;
const meters = [];
const start = (service, owner?) => meters[meters.push(new ReplyMeter(service, owner)) - 1];
afterEach(() => meters.splice(0).forEach((meter) => meter.reset()));

test('a service whose unfinished replies fill the room does not crowd out another', () => {
  for (let n = 0; n < 280; n++) expect(start('greedy').add(250 * KIB)).toBeUndefined();
  expect(start('modest').add(300 * KIB)).toBeUndefined();
  expect(start('greedy').add(300 * KIB)).toMatchObject({ code: 'replies_too_large' });
});

test("an owner's many services do not crowd out another owner's one", () => {
  for (let n = 0; n < 20; n++) expect(start(n, 'member').add(3 * KIB * KIB)).toBeUndefined();
  expect(start('one', 'admin').add(20 * KIB * KIB)).toBeUndefined();
  expect(start(0, 'member').add(KIB * KIB)).toMatchObject({ code: 'replies_too_large' });
});

test('many services with one large reply each stay within the limit together', () => {
  const arriving = new Set(Array.from({ length: 32 }, (_, n) => start(n)));
  for (let mib = 1; mib <= 30; mib++) {
    for (const meter of arriving) if (meter.add(KIB * KIB)) arriving.delete(meter);
    expect(arriving.size * mib).toBeLessThanOrEqual(64);
  }
  expect(arriving.size).toBe(2);
});
