import { tool } from './scripted-service.js';

/** Tools of the kinds that real services have, and real endpoints choke on. */
export const awkwardTools = [
  tool('查询天气', { city: { type: 'string', description: null } }),
  tool('get_weather'),
  tool('continue_call'),
  tool('light.on'),
  tool('light_on'),
  tool('light-on'),
  tool('x'.repeat(70)),
  tool(`${'x'.repeat(70)}y`),
  tool('🎵'),
  { name: 'undescribed', description: null },
  tool(
    'pydantic',
    { who: { anyOf: [{ $ref: '#/$defs/Person' }, { type: 'null' }], default: null } },
    {
      $defs: {
        Person: {
          type: 'object',
          properties: {
            age: { type: 'integer', exclusiveMinimum: 0 },
            friends: { type: 'array', items: { $ref: '#/$defs/Person' } },
          },
        },
      },
    },
  ),
  tool('unions', {
    id: { type: ['string', 'number', 'null'] },
    ratio: { type: 'number', exclusiveMaximum: 1 },
    pair: { type: 'array', prefixItems: [{ type: ['integer', 'null'] }] },
  }),
  { ...tool('for_apps'), _meta: { ui: { visibility: ['app'] } } },
];
