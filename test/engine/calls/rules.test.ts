import { translator } from '../../../src/contracts/language.js';
import { checkRules } from '../../../src/engine/calls/rules.js';

function refusalOf({ view = 'voice', kind = 'service', args = { room: 'hall' }, callsInFlight = 0 }: any) {
  const tool = { kind, schema: { properties: { room: { type: 'string' } }, required: ['room'] } };
  const prepared: any = { call: { view, name: 'dim' }, tool, args };
  const outcome: any = checkRules(prepared, { t: translator('en'), callsInFlight });
  return outcome && `${outcome.status}: ${outcome.result.content[0].text}`;
}

test.each([
  [{ args: {} }, /^refused: .*dim was not run.*adding: room/],
  [{ callsInFlight: 64 }, /^refused: .*64 calls/],
  [{ args: {}, callsInFlight: 64 }, /adding: room/],
])('%j is refused with the first reason', (situation, reason) => {
  expect(refusalOf(situation)).toMatch(reason);
});

test.each([{ callsInFlight: 63 }, { kind: 'built-in', callsInFlight: 64 }, { view: 'plain', args: {} }])(
  '%j goes on',
  (situation) => {
    expect(refusalOf(situation)).toBeUndefined();
  },
);
