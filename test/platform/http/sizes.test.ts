import { Gateway } from '../../support/gateway.js';

/** The texts that may fill a request. */
const WHOLE_TEXTS = /^(text|appContext|(service\.)?openapi\.text)$/;
/** What is only passed on or compared. The limits of the whole request hold for it. */
const PAYLOADS =
  /^(expected|arguments)\.|^result\.warnings|^result\.(content\.0\.)?a$|^(messages\.0\.|tools\.0\.(function\.)?)?a$/;

const LONG = { string: 'x'.repeat(100_001), array: Array(100_001).fill(0) };
const MANY = Object.fromEntries(Array.from({ length: 10_001 }, (_, n) => [`k${n}`, 0]));

/** Each place in a schema that takes a text, a list or any names, with a body that is too large there and only there. */
function* oversized(schema, schemas, path = []) {
  if (schema.$ref) return yield* oversized(schemas[schema.$ref.split('/').at(-1)], schemas, path);
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (choices) {
    for (const choice of choices) yield* oversized(choice, schemas, path);
    return;
  }
  const types = [schema.type ?? 'string'].flat();
  for (const type of types) if (LONG[type] && !schema.enum && !schema.const) yield [path, LONG[type]];
  if (schema.items)
    for (const [at, body] of oversized(schema.items, schemas, [...path, 0])) yield [at, [body]];
  const { properties = {}, additionalProperties: others } = schema;
  if (others) yield [path, MANY];
  // A union's choice is known by its tag.
  const tags = Object.entries<any>(properties).flatMap(([name, part]) =>
    /^(type|action)$/.test(name) && (part.const ?? part.enum) ? [[name, part.const ?? part.enum[0]]] : [],
  );
  for (const [name, part] of Object.entries({ ...properties, ...(others && { a: others }) }))
    for (const [at, body] of oversized(part, schemas, [...path, name]))
      yield [at, { ...Object.fromEntries(tags), [name]: body }];
}

test('every text, list and object that any route takes has a size', async () => {
  const gateway = await Gateway.start();
  const { paths, components } = await gateway.api('GET', '/docs/openapi.json');
  const { id } = await gateway.addNode();
  const missed = [];
  let count = 0;
  for (const [route, item] of Object.entries<any>(paths))
    for (const [method, { requestBody }] of Object.entries<any>(item)) {
      const schema = requestBody?.content['application/json']?.schema;
      for (const [path, body] of schema ? oversized(schema, components.schemas) : []) {
        const field = path.join('.');
        if (WHOLE_TEXTS.test(field) || PAYLOADS.test(field) || (!field && typeof body === 'string')) continue;
        const answer = await gateway.request(
          method.toUpperCase(),
          route.replace(/{\w+}/g, id),
          JSON.stringify(body),
        );
        const { detail, field: named, error } = answer.body ?? {};
        const isRefused = /at most/.test(detail ?? error?.message) && (named ?? error?.param ?? '') === field;
        if (!isRefused) missed.push(`${method} ${route} ${field}: ${answer.text.slice(0, 150)}`);
        count++;
      }
    }
  expect(missed).toEqual([]);
  expect(count).toBeGreaterThan(500);
});
