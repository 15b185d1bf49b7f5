import fc from 'fast-check';
import { retryDelay } from '../../../src/fronts/sessions/backoff.js';
import { Settings } from '../../../src/platform/settings/settings.js';

const { retry } = new Settings({});

test('by default the pause doubles from 1 s to 30 s, and after ten attempts is a minute', () => {
  const seconds = Array.from({ length: 11 }, (_, index) => retryDelay(index + 1, retry, 0) / 1000);
  expect(seconds).toEqual([1, 2, 4, 8, 16, 30, 30, 30, 30, 60, 60]);
});

test('jitter shortens a pause by up to a fifth', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 1e6 }),
      fc.double({ min: 0.01, max: 1, noNaN: true }),
      (failures, random) => {
        const share = retryDelay(failures, retry, random) / retryDelay(failures, retry, 0);
        expect(share).toBeGreaterThanOrEqual(0.8);
        expect(share).toBeLessThan(1);
      },
    ),
  );
});
