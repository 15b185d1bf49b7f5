import { readFileSync } from 'node:fs';
import { Gateway } from '../support/gateway.js';

const DIST = 'apps/dashboard/dist';
const page = readFileSync(`${DIST}/index.html`, 'utf8');
const assetOf = (extension) => new RegExp(`/assets/[^"]+\\.${extension}`).exec(page)[0];

let gateway;
beforeAll(async () => {
  gateway = await Gateway.start();
});

const get = (path, encodings) => fetch(gateway.url + path, { headers: { 'accept-encoding': encodings } });

test.each([
  ['js', 'text/javascript'],
  ['css', 'text/css'],
])('a browser gets a .%s file of the dashboard gzipped', async (extension, type) => {
  const plain = readFileSync(DIST + assetOf(extension), 'utf8');
  const response = await get(assetOf(extension), 'gzip, deflate');
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-encoding': 'gzip',
    'content-type': `${type}; charset=utf-8`,
    'cache-control': expect.stringContaining('immutable'),
    vary: 'Accept-Encoding',
  });
  expect(Number(response.headers.get('content-length'))).toBeLessThan(plain.length / 2);
  expect(await response.text()).toBe(plain);
});

test.each([
  ['js', 'identity'],
  ['js', 'br, gzip;q=0'],
  ['svg', 'gzip'],
])('a .%s file is sent as it is to a client that accepts %s', async (extension, encodings) => {
  const response = await get(assetOf(extension), encodings);
  expect(response.headers.get('content-encoding')).toBeNull();
  expect(await response.text()).toBe(readFileSync(DIST + assetOf(extension), 'utf8'));
});

test('a script from before an upgrade is not found, and that answer is not cached', async () => {
  const response = await get('/assets/gone.js', 'gzip');
  expect(response.status).toBe(404);
  expect(response.headers.get('cache-control')).toBe('no-store');
  expect(await response.json()).toMatchObject({ status: 404 });
});

test('a refusal of a part of a script can be read, and is not cached', async () => {
  const response = await fetch(gateway.url + assetOf('js'), {
    headers: { 'accept-encoding': 'gzip', 'if-match': '"other"' },
  });
  expect(response.headers.get('cache-control')).toBe('no-store');
  expect(await response.json()).toMatchObject({ code: 'request_unreadable' });
});
