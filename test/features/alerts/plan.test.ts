import { planAlert } from '../../../src/features/alerts/alert-plan.js';
import { DAY_MS } from '../../../src/platform/time.js';

const now = 100 * DAY_MS;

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
