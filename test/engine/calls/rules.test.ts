import fc from 'fast-check';
import { translator } from '../../../src/contracts/language.js';
import { DAYS, rulesFor, VERDICTS } from '../../../src/contracts/rules.js';
import { withBoundArguments } from '../../../src/engine/calls/arguments.js';
import { checkRules } from '../../../src/engine/calls/rules/checks.js';
import { isOpen, sayNextOpening } from '../../../src/engine/calls/rules/hours.js';
import { listedSchema } from '../../../src/engine/toolset/listed-schema.js';
import { flattenSchema } from '../../../src/contracts/schema.js';
import { fitRules } from '../../../src/engine/toolset/tool-rules.js';

const t = translator('en');
const SUNDAY_NOON = Date.parse('2026-12-27T12:00Z');
const schema = flattenSchema({
  properties: {
    room: { type: 'string' },
    level: { type: 'integer', minimum: 0, maximum: 100, default: 90 },
    kinds: { type: 'array', items: { enum: ['lamp', 'fan', 'lock'] } },
    tags: { anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }] },
  },
  required: ['room'],
});

function judge(all, given = {}, { view = 'voice', kind = 'service', fixed = {}, ...context }: any = {}) {
  const { rules } = fitRules(rulesFor(all, 'dim'), schema, Object.keys(fixed));
  const args = withBoundArguments({ room: 'hall', ...given }, fixed, rules, schema);
  const prepared: any = {
    call: { caller: { view }, name: 'dim', node: { owner: {} } },
    tool: {
      kind,
      schema,
      rules,
      original: { name: 'dim' },
      binding: { devices: null },
      layers: [{ rules: all, author: {} }],
    },
    args: JSON.parse(JSON.stringify(args)),
  };
  return {
    args,
    ...checkRules(prepared, { t, now: SUNDAY_NOON, timeZoneOf: () => 'UTC', callsInFlight: 0, ...context }),
  };
}
const bounded = (bounds, more = {}) => ({ dim: { arguments: bounds, ...more } });

test.each([
  [{ room: undefined }, {}, /dim was not run.*adding: room/],
  [{}, { callsInFlight: 64 }, /64 calls/],
  [{ room: undefined }, { callsInFlight: 64 }, /adding: room/],
])('without rules, %j with %j is refused with the first reason', (args, situation, reason) => {
  expect(judge({}, args, situation)).toMatchObject({
    verdict: 'refuse',
    text: expect.stringMatching(reason),
  });
});

test.each([{ callsInFlight: 63 }, { kind: 'built-in', callsInFlight: 64 }])('%j goes on', (situation) => {
  expect(judge({}, {}, situation).verdict).toBe('allow');
});

test('a plain client is not asked for missing arguments', () => {
  expect(judge({}, { room: undefined }, { view: 'plain' }).verdict).toBe('allow');
});

describe('bounds', () => {
  const rules = bounded({
    level: { min: 1, max: 3, default: 2 },
    kinds: { allowed: ['lamp'], default: ['lamp'] },
  });

  test.each([undefined, null, '', []])('%j takes the default', (blank) => {
    expect(judge(rules, { level: blank, kinds: blank })).toMatchObject({
      verdict: 'allow',
      args: { level: 2, kinds: ['lamp'] },
    });
  });

  test.each([undefined, null, '', []])('%j is out of bounds where there is no default', (blank) => {
    expect(judge(bounded({ kinds: { allowed: ['lamp'] } }), { kinds: blank }).verdict).toBe('refuse');
  });

  test.each([
    { level: 4 },
    { level: '500' },
    { level: 'many' },
    { level: [2] },
    { level: true },
    { kinds: ['lamp', 'lock'] },
    { kinds: 'lamp,lock' },
    { kinds: [['lamp']] },
  ])('%j is refused', (args) => expect(judge(rules, args).verdict).toBe('refuse'));

  test('a refusal says what was not done, and what is allowed', () => {
    expect(judge(rules, { level: 500, kinds: ['lock'] }).text).toBe(
      'dim was refused, and not run. level must be from 1 to 3. kinds must be lamp.',
    );
  });

  test('an undeclared name that differs only in case is dropped', () => {
    const { args } = judge(rules, {
      Level: 500,
      KINDS: ['lock'],
      kindſ: ['lock'],
      '\u212Ainds': ['lock'],
      other: 1,
    });
    expect(args).toEqual({ room: 'hall', level: 2, kinds: ['lamp'], other: 1 });
  });

  test("a rule's value beats the binding's and the caller's, and is checked too", () => {
    const fixed = { room: 'study', level: 50 };
    expect(judge(bounded({ room: { value: 'attic' } }), {}, { fixed }).args).toEqual({
      room: 'attic',
      level: 50,
    });
    expect(judge(bounded({ level: { max: 3 } }), { level: 1 }, { fixed }).verdict).toBe('refuse');
  });

  test('what is hidden is dropped, and takes its default', () => {
    const hidden = bounded({ level: { isHidden: true }, tags: { isHidden: true, default: 'x' } });
    expect(judge(hidden, { level: 5, tags: 'y' }).args).toEqual({ room: 'hall', tags: 'x' });
  });

  test('under *, a bound is for the tools that have the parameter, with the values that they take', () => {
    const all = {
      '*': {
        arguments: {
          colour: { allowed: ['red'] },
          kinds: { allowed: ['fan', 'tv'], default: ['fan', 'tv'] },
        },
      },
    };
    expect(judge(all)).toMatchObject({ verdict: 'allow', args: { kinds: ['fan'] } });
  });

  test('the listed schema shows them only where a breach is refused', () => {
    const bounds = {
      room: { default: 'hall' },
      level: { max: 3 },
      kinds: { allowed: ['fan'] },
      tags: { allowed: ['a'] },
    };
    const listed = (more) =>
      listedSchema(schema, {
        fixedNames: [],
        unlistedNames: [],
        rules: fitRules(rulesFor(bounded(bounds, more), 'dim'), schema, []).rules,
      });
    expect(listed({})).toEqual({
      type: 'object',
      properties: {
        room: { type: 'string', default: 'hall' },
        level: { type: 'integer', minimum: 0, maximum: 3 },
        kinds: { type: 'array', items: { type: 'string', enum: ['fan'] } },
        tags: {
          anyOf: [
            { type: 'string', enum: ['a'] },
            { type: 'array', items: { type: 'string', enum: ['a'] } },
          ],
        },
      },
      required: ['level', 'kinds', 'tags'],
    });
    expect(listed({ otherwise: 'approve' })).toEqual({
      ...schema,
      properties: { ...schema.properties, room: { type: 'string', default: 'hall' } },
      required: [],
    });
  });

  test.each([
    [{ Room: { value: 'a' } }, { kind: 'unknown', hint: 'room' }],
    [{ level: { value: '21°C' } }, { kind: 'value' }],
    [{ level: { default: 5, max: 3 } }, { kind: 'default' }],
    [{ kinds: { allowed: ['lamp'], default: ['lock'] } }, { kind: 'default' }],
    [{ kinds: { allowed: ['tv'] } }, { kind: 'allowed' }],
    [{ room: { max: 3 } }, { kind: 'range' }],
    [{ room: { isHidden: true } }, { kind: 'hidden' }],
  ])('%j does not fit', (bounds, conflict) => {
    expect(fitRules(rulesFor(bounded(bounds), 'dim'), schema, []).conflict).toMatchObject(conflict);
  });
});

const rank = ({ verdict }) => VERDICTS.indexOf(verdict);

describe('the strictest verdict wins', () => {
  const level = fc.integer({ min: 0, max: 9 });
  const rule = fc.record(
    {
      access: fc.constantFrom('allow', 'confirm', 'approve'),
      otherwise: fc.constantFrom('refuse', 'confirm', 'approve'),
      arguments: fc.record({
        level: fc.record({ max: level, default: level, value: level }, { requiredKeys: [] }),
      }),
      hours: fc.constantFrom({ from: '07:00', to: '21:00' }, { from: '21:00', to: '07:00' }),
    },
    { requiredKeys: [] },
  );

  test("a tool's rule never loosens * for what is sent", () => {
    fc.assert(
      fc.property(rule, rule, level, (general, own, given) => {
        const both = judge({ '*': general, dim: own }, { level: given });
        const alone = judge({ '*': general }, both.args);
        expect(alone.args).toEqual(both.args);
        expect(rank(both)).toBeGreaterThanOrEqual(rank(alone));
      }),
    );
  });

  test('going out of bounds is never the easier way', () => {
    fc.assert(
      fc.property(rule, rule, (general, dim) => {
        const [within, beyond] = [0, 50].map((given) => rank(judge({ '*': general, dim }, { level: given })));
        expect(beyond).toBeGreaterThanOrEqual(within);
      }),
    );
  });
});

describe('hours', () => {
  test.each([
    ['UTC', { from: '07:00', to: '12:01' }, undefined],
    ['UTC', { from: '07:00', to: '12:00' }, 'Try again tomorrow at 07:00.'],
    ['Asia/Shanghai', { from: '07:00', to: '19:00' }, 'Try again tomorrow at 07:00.'],
    ['America/New_York', { from: '07:30', to: '21:00' }, 'Try again today at 07:30.'],
    ['Pacific/Auckland', { from: '22:00', to: '02:00', days: ['sun'] }, undefined],
    ['Pacific/Auckland', { from: '22:00', to: '02:00', days: ['mon'] }, 'Try again today at 22:00.'],
    ['UTC', { from: '00:00', to: '24:00', days: ['wed'] }, 'Try again on Wednesday at 00:00.'],
  ])('at noon UTC on a Sunday, in %s, %j gives %s', (timeZone, hours, advice) => {
    expect(
      judge({ dim: { hours } }, {}, { timeZoneOf: () => timeZone }).text?.replace(/.*\. Try/, 'Try'),
    ).toBe(advice);
  });

  test('the time that a refusal names is the first at which all hours are open', () => {
    const time = fc.integer({ min: 0, max: 23 }).map((hour) => `${hour}:00`.padStart(5, '0'));
    const hours = fc
      .record({ from: time, to: time, days: fc.subarray([...DAYS], { minLength: 1 }) })
      .filter(({ from, to }) => from !== to);
    const week = Array.from({ length: 8 * 24 }, (_, hour) => ({
      day: DAYS[Math.floor(hour / 24) % 7],
      time: `${hour % 24}:00`.padStart(5, '0'),
    }));
    fc.assert(
      fc.property(fc.array(hours, { minLength: 1, maxLength: 2 }), fc.nat(23), (all, now) => {
        const next = week.findIndex((at, hour) => hour >= now && all.every((each) => isOpen(each, at)));
        fc.pre(next !== now);
        const when = ['today', 'tomorrow'][Math.floor(next / 24)] ?? `on ${week[next]?.day}`;
        const expected = next < 0 ? /^$/ : new RegExp(`${when}\\w* at ${week[next].time}`, 'i');
        expect(sayNextOpening(all, week[now], t)).toMatch(expected);
      }),
    );
  });
});
