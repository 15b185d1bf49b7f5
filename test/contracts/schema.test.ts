import fc from 'fast-check';
import { flattenSchema } from '../../src/contracts/schema.js';
import { faultsInTools } from '../../src/simulator/rules.js';

const $defs = {
  Room: { enum: ['hall', 'den'], description: 'A room' },
  Tree: { type: 'object', properties: { left: { $ref: '#/$defs/Tree' } } },
};
const flat = (property, required = []) =>
  flattenSchema({ type: 'object', properties: { a: property }, required, $defs });

test.each([
  [
    { $ref: '#/$defs/Room', description: 'Where' },
    { type: 'string', enum: ['hall', 'den'], description: 'Where' },
  ],
  [{ $ref: '#/$defs/Tree' }, { type: 'object', properties: { left: { type: 'object' } } }],
  [
    { anyOf: [{ type: 'integer' }, { type: 'null' }], default: null, description: null },
    { type: 'integer', nullable: true },
  ],
  [{ anyOf: [{ not: {} }, { type: 'number' }] }, { type: 'number' }],
  [{ type: 'object', patternProperties: { x: {} }, additionalProperties: false }, { type: 'object' }],
  [
    {
      oneOf: [
        { const: 'r1', title: 'Hall' },
        { const: 'r2', title: 'Den' },
      ],
    },
    {
      type: 'string',
      anyOf: [
        { type: 'string', enum: ['r1'], title: 'Hall' },
        { type: 'string', enum: ['r2'], title: 'Den' },
      ],
    },
  ],
  [{ type: ['string', 'number'] }, { anyOf: [{ type: 'string' }, { type: 'number' }] }],
  [{ oneOf: [{ const: 'on' }, { const: 'off' }] }, { type: 'string', enum: ['on', 'off'] }],
  [
    { type: ['integer', 'null'], exclusiveMinimum: 0, exclusiveMaximum: 10 },
    { type: 'integer', nullable: true, minimum: 1, maximum: 9 },
  ],
  [
    { type: 'number', exclusiveMinimum: 0, description: 'Speed' },
    { type: 'number', minimum: 0, description: 'Speed (> 0)' },
  ],
  [
    { allOf: [{ properties: { x: true }, required: ['x'] }, { properties: { y: true } }] },
    { type: 'object', properties: { x: {}, y: {} }, required: ['x'] },
  ],
])('%j is flattened to %j', (property, expected) => {
  expect(flat(property).properties.a).toEqual(expected);
});

test('alternatives at the top become one object', () => {
  const choice = (kind, more) => ({
    properties: { kind: { const: kind }, [more]: { type: 'string' } },
    required: ['kind', more],
  });
  expect(flattenSchema({ oneOf: [choice('a', 'x'), choice('b', 'y')] })).toEqual({
    type: 'object',
    properties: { kind: { type: 'string', enum: ['a', 'b'] }, x: { type: 'string' }, y: { type: 'string' } },
    required: ['kind'],
  });
});

test('references that multiply are cut off', () => {
  const levels = Array.from({ length: 50 }, (_, n) => [
    n,
    {
      properties: Object.fromEntries(['a', 'b', 'c', 'd'].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])),
    },
  ]);
  expect(
    JSON.stringify(flattenSchema({ $ref: '#/$defs/0', $defs: Object.fromEntries(levels) })).length,
  ).toBeLessThan(50_000);
});

test('any schema comes out readable by every endpoint', () => {
  const { schema } = fc.letrec((self) => {
    const many = fc.array(self('schema'), { maxLength: 3 });
    const named = fc.dictionary(fc.constantFrom('a', 'b', 'type', 'constructor'), self('schema'));
    const type = fc.constantFrom('string', 'integer', 'number', 'null', 'object', 'array', 'odd');
    const keywords = {
      type: fc.oneof(type, fc.array(type)),
      description: fc.option(fc.string()),
      exclusiveMinimum: fc.oneof(fc.integer(), fc.boolean()),
      enum: fc.jsonValue({ maxDepth: 1 }),
      required: fc.jsonValue({ maxDepth: 1 }),
      $ref: fc.constantFrom('#', '#/$defs/a', '#/properties/b', 'https://example.test/s', '#/%'),
      properties: named,
      $defs: named,
      items: fc.oneof(self('schema'), many),
      anyOf: many,
      allOf: many,
      additionalProperties: self('schema'),
    };
    return {
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.jsonValue({ maxDepth: 0 }),
        fc.record(keywords, { requiredKeys: [] }),
      ),
    };
  });
  fc.assert(
    fc.property(schema, (source) => {
      const tools = [{ name: 'a', inputSchema: flattenSchema(source) }];
      expect([...faultsInTools('relay', tools), ...faultsInTools('go', tools)]).toEqual([]);
    }),
  );
});

test('one parameter that is too large to inline leaves the others their types', () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]));
  const tangle = Object.fromEntries(names.map((name) => [name, { type: 'object', properties }]));
  const schema = flattenSchema({
    properties: { filter: properties.a, limit: { type: ['integer', 'null'] } },
    $defs: tangle,
  });
  expect(schema.properties.limit).toEqual({ type: 'integer', nullable: true });
});

test('references to large parts are inlined within a multiple of the size of the schema, and later parameters keep theirs', () => {
  const fan = (target) => ({
    type: 'object',
    properties: Object.fromEntries(
      Array.from({ length: 22 }, (_, n) => [`p${n}`, { $ref: `#/$defs/${target}` }]),
    ),
  });
  const cities = Array.from({ length: 1500 }, (_, n) => `city number ${n}`);
  for (const leaf of [{ enum: cities }, { description: cities.join() }, { default: cities.join() }]) {
    const source = {
      properties: { ...fan('Inner').properties, room: { $ref: '#/$defs/Room' } },
      $defs: { ...$defs, Inner: fan('Leaf'), Leaf: { type: 'string', ...leaf } },
    };
    const { properties } = flattenSchema(source);
    expect(JSON.stringify(properties).length).toBeLessThan(6 * JSON.stringify(source).length);
    expect([properties.p0.properties.p0, properties.p0.properties.p21]).toEqual([
      { type: 'string', ...leaf },
      { type: 'string' },
    ]);
    expect([properties.p21.type, properties.room.enum]).toEqual(['object', ['hall', 'den']]);
  }
});

test('an enum that is too large to inline again keeps the type of its values', () => {
  const country = { enum: Array.from({ length: 250 }, (_, n) => `country_${n}`) };
  const properties = Object.fromEntries(
    Array.from({ length: 12 }, (_, n) => [`p${n}`, { $ref: '#/$defs/country' }]),
  );
  expect(flattenSchema({ properties, $defs: { country } }).properties.p11).toEqual({ type: 'string' });
});
