import fc from 'fast-check';
import { isRange, isWithin, rulesFor, VERDICTS } from '../../../src/contracts/rules.js';
import { isOpen } from '../../../src/engine/calls/rules/hours.js';
import {
  combine,
  isLoosened,
  restrictionsLacking,
  withDifferences,
} from '../../../src/engine/state/differences.js';
import { NO_CHOICES } from '../../../src/engine/state/records.js';
import { fitRules } from '../../../src/engine/toolset/tool-rules.js';

const SCHEMA = { type: 'object', properties: { count: { type: 'integer' } } };
const KINDS = ['light', 'fan', 'lock'];
const NONE = { ...NO_CHOICES, waivers: [] };

const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const count = fc.integer({ min: 1, max: 4 });
const verdict = fc.constantFrom('confirm', 'approve', 'refuse');
const time = fc.constantFrom('02:00', '08:00', '14:00', '20:00');
const rule = some({
  access: fc.constantFrom('allow', 'confirm', 'approve'),
  otherwise: verdict,
  arguments: fc.record({
    count: some({ allowed: fc.uniqueArray(count, { minLength: 1 }), min: count, max: count }),
  }),
  hours: fc.record({ from: time, to: time }).filter(({ from, to }) => from !== to),
});
const choices = some({
  tools: fc.subarray(['order', 'list']),
  rules: some({ '*': rule, order: rule }),
  devices: fc.record({ allowed: fc.subarray(KINDS), otherwise: verdict }),
}).map((given): any => ({ ...NONE, ...given }));

/** How strict the choices are for each of a set of calls. */
function strictness({ tools, toolsOff, rules, devices }) {
  const ofCalls = ['order', 'list'].flatMap((name) =>
    [1, 2, 3, 4].flatMap((value) =>
      ['05:00', '11:00', '17:00', '23:00'].map((now) => {
        if (tools?.includes(name) === false || toolsOff.includes(name)) return 3;
        const verdicts = fitRules(rulesFor(rules, name), SCHEMA, []).rules.flatMap((each) => [
          each.access,
          Object.values(each.arguments).some((bound) => isRange(bound) && !isWithin(value, bound)) &&
            each.otherwise,
          each.hours && !isOpen(each.hours, { day: 'mon', time: now }) && 'refuse',
        ]);
        return Math.max(0, ...verdicts.map((each: any) => VERDICTS.indexOf(each)));
      }),
    ),
  );
  return [
    ...ofCalls,
    ...KINDS.map((kind) =>
      !devices || devices.allowed.includes(kind) ? 0 : VERDICTS.indexOf(devices.otherwise),
    ),
  ];
}

function isAsStrictAs(one, other) {
  const floor = strictness(other);
  return strictness(one).every((value, index) => value >= floor[index]);
}

function holds(...args) {
  const property: fc.IProperty<any> = (fc.property as any)(...args);
  fc.assert(property, { numRuns: 1000 });
}

test('two bindings together are as strict as each', () => {
  holds(choices, choices, (shared, own) => {
    const both = combine(shared, own);
    expect([isAsStrictAs(both, shared), isAsStrictAs(both, own)]).toEqual([true, true]);
  });
});

test('a node without differences is exactly as strict as its profile', () => {
  holds(choices, (shared) => {
    expect(strictness(combine(shared, NONE))).toEqual(strictness(shared));
  });
});

test('an edit gives the node what was asked for, and no less than the profile unless it counts as loosening', () => {
  holds(choices, choices, (shared, wanted) => {
    const own = withDifferences(shared, NONE, combine(shared, NONE), wanted);
    const result = combine(shared, own);
    expect(isAsStrictAs(result, wanted)).toBe(true);
    expect(isLoosened(NONE, own) || isAsStrictAs(result, shared)).toBe(true);
  });
});

test('what a node keeps from its last profile makes the next one as strict', () => {
  holds(choices, choices, (last, next) => {
    const had = { ...last, tools: null };
    const kept = { ...NONE, ...restrictionsLacking(next, had) };
    expect(isAsStrictAs(combine(next, kept), had)).toBe(true);
  });
});
