import { posix } from 'node:path';
import { attempt } from 'es-toolkit/util';
import fc from 'fast-check';
import { readArguments, urlOf } from '../../../../src/engine/upstream/drivers/web/encoding.js';
import { requestFor } from '../../../../src/engine/upstream/drivers/web/operation-request.js';
import { compileRequest } from '../../../../src/engine/upstream/drivers/web/requests.js';
import { Problem } from '../../../../src/platform/errors/problem.js';

const BASE = new URL('https://api.example/v1?key=ours');
const PIECES = [
  '.',
  '..',
  '/',
  '\\',
  '%2e',
  '%2F',
  '%',
  '?',
  '#',
  '&',
  '=',
  ';',
  '@',
  ':',
  '"',
  ',',
  '\r\n',
  '\0',
  ' ',
  'key',
  'a',
  '你',
  '\ud800',
  '{{arg.b}}',
  '$&',
  '__proto__',
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const value = fc.oneof(
  { weight: 4, arbitrary: text },
  fc.array(text, { maxLength: 3 }),
  fc.dictionary(text, text, { maxKeys: 2 }),
  fc.integer(),
  fc.constant(undefined),
);

const PLACES = ['path', 'query', 'header', 'cookie', 'field'];
/** Chance alone seldom gives a piece by itself, such as `..` in the path. */
const examples = PLACES.flatMap((place) =>
  PIECES.flatMap((piece): any[] => [
    [place, piece],
    [place, [piece]],
  ]),
);

/** Each place takes its turn, while the others hold something harmless, so that a refusal in one hides no escape in another. */
function expectNoEscape(make, expectBody) {
  let sent = 0;
  fc.assert(
    fc.property(fc.constantFrom(...PLACES), value, (place, given) => {
      const args = {
        path: 'p',
        query: 'q',
        header: 'h',
        cookie: 'c',
        field: 'f',
        b: 'other',
        [place]: given,
      };
      const [error, outgoing] = attempt<any, Error>(() => make(readArguments(args)));
      if (error instanceof Problem) return;
      if (error) throw error;
      sent++;
      const url = urlOf(BASE, outgoing);
      expect([url.origin, url.hash]).toEqual([BASE.origin, '']);
      expect(url.pathname).toMatch(/^\/v1\/items\/[^/]+\/notes$/);
      // As a server sees it that decodes before it resolves dots.
      expect(posix.normalize(decodeURIComponent(url.pathname).replaceAll('\\', '/'))).toMatch(
        /^\/v1\/items\/(.*\/)?notes$/s,
      );
      expect([...url.searchParams.keys()].filter((name) => !/^(key|q|q\[.*\])$/s.test(name))).toEqual([]);
      expect(url.searchParams.getAll('key')).toEqual(['ours']);
      const { cookie = 'c=', 'x-note': note = '', 'content-type': _, ...others } = outgoing.headers;
      expect([others, /\p{Cc}/u.test(Buffer.from(note, 'latin1').toString())]).toEqual([{}, false]);
      expect(cookie).toMatch(/^(c=[^;\s]*)?$/);
      expectBody(outgoing.body, args.field);
    }),
    { examples, numRuns: 800 },
  );
  expect(sent).toBeGreaterThan(400);
}

const [JSON_TYPE, FORM_TYPE] = ['application/json', 'application/x-www-form-urlencoded'];
const BODIES = {
  [JSON_TYPE]: (body, field) => expect(JSON.parse(body).f).toEqual(field),
  [FORM_TYPE]: (body) =>
    expect([...new URLSearchParams(body).keys()].filter((name) => name !== 'f')).toEqual([]),
};

test.each([JSON_TYPE, FORM_TYPE])('no argument escapes its place in a request with %s', (type) => {
  const make = compileRequest({
    name: 'a',
    description: '',
    method: 'POST',
    path: '/items/{{arg.path}}/notes',
    query: { q: '{{arg.query}}' },
    headers: { 'X-Note': 'about {{arg.header}}', Cookie: 'c={{arg.cookie}}', 'Content-Type': type },
    body: { f: '{{arg.field}}' },
  });
  expect(make(() => 'a').path).toBe('/items/a/notes');
  expectNoEscape(make, BODIES[type]);
});

// The styles have no bearing on the body, so each is tried with one type.
test.each([
  ['simple', 'form', JSON_TYPE, true],
  ['label', 'form', FORM_TYPE, false],
  ['matrix', 'deepObject', FORM_TYPE, true],
  ['label', 'pipeDelimited', JSON_TYPE, true],
  ['simple', 'spaceDelimited', JSON_TYPE, false],
  ['json', 'json', FORM_TYPE, true],
])(
  'no argument escapes its place in an operation, in the styles %s and %s, with %s',
  (inPath, inQuery, type, explode) => {
    const operation: any = {
      method: 'POST',
      path: '/items/{id}/notes',
      body: { type, isRequired: true },
      parameters: [
        { argument: 'path', name: 'id', in: 'path', style: inPath, explode },
        { argument: 'query', name: 'q', in: 'query', style: inQuery, explode },
        { argument: 'header', name: 'X-Note', in: 'header', explode },
        { argument: 'cookie', name: 'c', in: 'cookie' },
        { argument: 'field', name: 'f', in: 'body' },
      ],
    };
    expect(requestFor(operation, () => 'a').method).toBe('POST');
    expectNoEscape((argument) => requestFor(operation, argument), BODIES[type]);
  },
);

test('an argument that is declared as text cannot bring a structure', () => {
  expect(() => readArguments({ q: { $ne: 1 } }, { q: { type: 'string' } })('q')).toThrow('a single value');
});
