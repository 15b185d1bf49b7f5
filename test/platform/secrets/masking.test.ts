import fc from 'fast-check';
import {
  credentialsInValues,
  maskArgs,
  maskNamedValues,
  maskUrl,
  namedValueMasker,
  redactor,
  unmaskUrl,
} from '../../../src/platform/secrets/masking.js';

test.each([
  ['wss://api.xiaozhi.me/mcp/?token=eyJhbGci.abc', 'wss://api.xiaozhi.me/mcp/?token=***'],
  ['https://hosted.example/7c1d90ab44e2f3/mcp', 'https://hosted.example/***/mcp'],
  ['https://hosted.example/s/123e4567-e89b-12d3-a456-426614174000/sse', 'https://hosted.example/s/***/sse'],
  ['https://me:p@ss@home.example:8123/api/mcp?bare', 'https://***@home.example:8123/api/mcp?***'],
  [
    'https://learn.example/api/v2024-11-05/streamable-http',
    'https://learn.example/api/v2024-11-05/streamable-http',
  ],
])('%s is shown as %s', (url, shown) => {
  expect(maskUrl(url)).toBe(shown);
});

test('a masked URL with another host gets the same secrets back', () => {
  fc.assert(
    fc.property(
      fc.webPath(),
      fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), fc.string({ minLength: 1 })),
      (path, query) => {
        const rest = `${path}?${new URLSearchParams(query)}`;
        const stored = `https://old.example${rest}`;
        expect(unmaskUrl(maskUrl(stored).replace('old', 'new'), stored, 'url')).toBe(
          `https://new.example${rest}`,
        );
      },
    ),
  );
});

test('only what is a credential by name or look is masked in free text', () => {
  const redact = redactor(
    credentialsInValues({
      PRECISION: '4',
      NOTES_DIR: '/home/me/notes2024backup7',
      KEY_FILE: '/etc/ssl/private.pem',
      MODEL: 'qwen2.5-72b-instruct',
      API_KEY: 'hunter two',
      ACCOUNT: '0a1b2c3d4e5f6071',
      DATABASE: 'postgres://me:open-sesame@db/notes',
      Authorization: 'Bearer abcdefg',
    }),
  );
  const harmless = '4 files in /home/me/notes2024backup7 and /etc/ssl/private.pem by qwen2.5-72b-instruct';
  expect(redact(harmless)).toBe(harmless);
  expect(redact('hunter two, hunter%20two, 0a1b2c3d4e5f6071, open-sesame, abcdefg')).toBe(
    '***, ***, ***, ***, ***',
  );
});

test.each([
  ['{"apiKey":"plain words","city":"Oslo"}', '{"apiKey":"***","city":"Oslo"}'],
  ['Server=db;User=sa;Password=Hunter2xyz', 'Server=db;User=sa;Password=***'],
  ['"Authorization: Bearer a1b2c3"', '"Authorization: Bearer ***"'],
])('in the argument or the logged body %s, the credential is masked', (text, masked) => {
  expect([maskArgs([text])[0], maskNamedValues(text)]).toEqual([masked, masked]);
});

test('a body keeps its shape, and loses the values whose names are those of secrets', () => {
  const body = {
    pin_key: 5,
    password: "it's",
    text: 'password="hunter22"',
    inner: `{"token":"it's"}`,
    room: 'hall',
  };
  expect(JSON.parse(JSON.stringify(body, namedValueMasker(100)))).toEqual({
    pin_key: '***',
    password: '***',
    text: 'password="***"',
    inner: '{"token":"***"}',
    room: 'hall',
  });
});
