import { faultsInResult, faultsInTools } from '../../src/simulator/rules.js';
import { say, tool } from '../support/scripted-service.js';

// The simulator is the judge in other suites, so here it has to show that it can say no.

test.each([
  ['cloud', [tool('get_weather')], 'built-in'],
  ['cloud', [tool('查询')], 'name'],
  ['relay', [tool('a-b'), tool('a_b')], 'overwrites'],
  ['relay', [tool('a', { b: { $ref: '#/$defs/b' } })], '$ref'],
  ['relay', [{ ...tool('a'), description: null }], 'null description'],
  ['go', [tool('a', { b: { type: ['string', 'null'] } })], 'one string'],
  ['go', [tool('a', { b: { type: 'array', items: { exclusiveMinimum: 0 } } })], 'exclusive bound'],
])('a %s endpoint cannot take the tools %j', (kind: any, tools, fault) => {
  expect(faultsInTools(kind, tools)).toEqual([expect.stringContaining(fault)]);
});

test.each([
  ['relay', { ...say('failed'), isError: true }, 'thrown away'],
  ['relay', say('{"action":"turn_on"}'), 'command'],
  ['relay', { content: [{ type: 'image' }] }, 'not text'],
  ['go', { content: [{ type: 'resource_link' }] }, 'audio'],
])('a %s endpoint cannot take the result %j', (kind: any, result, fault) => {
  expect(faultsInResult(kind, result)).toEqual([expect.stringContaining(fault)]);
});
