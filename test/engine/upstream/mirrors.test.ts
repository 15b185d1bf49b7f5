import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { scratchFolder, serve, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';

const program = { command: process.execPath, args: [resolve('test/support/stdio-server.js')] };
const SOURCES = /^(npm_config_registry|(PIP|UV)_.*INDEX.*)$/i;

async function sourcesOf(gateway, env = {}) {
  const service = await gateway.addService({ ...program, env });
  const result = await gateway.call(await gateway.addNode({ dialect: 'standard' }, [service]), 'about');
  const variables = Object.entries(JSON.parse(result.content[0].text).env);
  return Object.fromEntries(variables.filter(([name]) => SOURCES.test(name)));
}

test('a program gets the mirror that is chosen, unless a variable names its source', async () => {
  const gateway = await Gateway.start();
  expect(await sourcesOf(gateway)).toEqual({});
  await gateway.api('PATCH', '/settings', { packageMirror: 'alibaba' });
  const pypi = 'https://mirrors.aliyun.com/pypi/simple';
  expect(await sourcesOf(gateway, { npm_config_registry: 'http://own' })).toEqual({
    npm_config_registry: 'http://own',
    PIP_INDEX_URL: pypi,
    UV_DEFAULT_INDEX: pypi,
  });
  await gateway.restart([], { UV_INDEX_URL: 'http://own' });
  expect(await sourcesOf(gateway)).toEqual({
    NPM_CONFIG_REGISTRY: 'https://registry.npmmirror.com/',
    UV_INDEX_URL: 'http://own',
  });
});

test('the real npx asks that mirror', async () => {
  const asked = [];
  const proxy = createServer().on('connect', ({ url }, socket) => (asked.push(url), socket.destroy()));
  const HTTPS_PROXY = `http://127.0.0.1:${(await serve(proxy)).port}`;
  const gateway = await Gateway.start({ HTTPS_PROXY, HOME: scratchFolder() });
  await gateway.api('PATCH', '/settings', { packageMirror: 'huawei' });
  await gateway.api('POST', '/mcp-services', { name: 'any', command: 'npx', args: ['-y', 'any-package'] });
  await until(() => asked.length);
  expect(new Set(asked)).toEqual(new Set(['repo.huaweicloud.com:443']));
  await gateway.stop();
});

test('no request can name a mirror of its own', async () => {
  const gateway = await Gateway.start();
  const { status } = await gateway.request('PATCH', '/api/settings', { packageMirror: 'http://127.0.0.1:9' });
  expect(status).toBe(400);
});
