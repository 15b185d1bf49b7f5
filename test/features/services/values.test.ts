import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

let gateway, file;

beforeAll(async () => {
  gateway = await Gateway.start();
  file = join(gateway.home, '.agents/.mcp.json');
  mkdirSync(dirname(file), { recursive: true });
});

const give = ({ id }, values) => gateway.request('POST', `/api/mcp-services/${id}/values`, { values });
const named = (name, of = gateway) =>
  until(async () => (await of.api('GET', `/mcp-services?q=${name}`)).items[0]);
const heardBy = (scripted, header, value) =>
  until(() => scripted.received.some(({ headers }) => headers[header] === value));

test('a placeholder is a finding that stops nothing, and its value can be given once', async () => {
  const scripted = await ScriptedService.start();
  const { service, node, hear } = await gateway.nodeWith({
    url: scripted.url,
    headers: { Authorization: 'Bearer YOUR_API_KEY' },
  });
  const findings = async () =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings.filter(
      ({ code }) => code === 'needs_value',
    );
  expect(await hear('echo')).toBe('echo ran with {}');
  expect(await findings()).toMatchObject([{ serviceId: service.id }]);

  const values = { [service.needs[0].id]: 'real-key' };
  const given = await give(service, values);
  expect([given.body.needs, given.text.includes('real-key'), await findings()]).toEqual([[], false, []]);
  await heardBy(scripted, 'authorization', 'Bearer real-key');
  expect((await give(service, values)).body.code).toBe('need_unknown');
});

test('an imported service with an unset variable is saved, and is not contacted until it has a value', async () => {
  const scripted = await ScriptedService.start();
  const text = JSON.stringify({ waiting: { url: scripted.url, headers: { 'X-Key': '${WAITING_KEY}' } } });
  const [item] = (await gateway.api('POST', '/mcp-services/import', { text })).items;
  await gateway.serviceWhere(item.id, ({ health }) => health.cause?.code === 'variable_missing');
  expect(scripted.received).toEqual([]);
  await give(item, { WAITING_KEY: 'at-last' });
  await heardBy(scripted, 'x-key', 'at-last');
});

test('a placeholder of the config file is filled in the file', async () => {
  const scripted = await ScriptedService.start();
  writeFileSync(file, JSON.stringify({ mcpServers: { filed: { url: `${scripted.url}?city=<city>` } } }));
  const service = await named('filed');
  await give(service, { [service.needs[0].id]: 'Suzhou' });
  expect(readFileSync(file, 'utf8')).toContain('?city=Suzhou');
});

test("a variable of the config file is given in the dashboard, outlasts a restart, and yields to the file's .env", async () => {
  const scripted = await ScriptedService.start();
  const text = JSON.stringify({
    mcpServers: { diary: { url: scripted.url, headers: { 'X-Key': '${DIARY_KEY}' } } },
  });
  writeFileSync(file, text);
  await until(async () => (await gateway.api('GET', '/config-file')).needs[0]?.id === 'DIARY_KEY');

  const state = await gateway.api('PATCH', '/config-file/variables', { values: { DIARY_KEY: 'dear-diary' } });
  expect(state).toMatchObject({ needs: [], problems: [], givenVariables: ['DIARY_KEY'] });
  expect(JSON.stringify([state, await named('diary')])).not.toContain('dear-diary');
  expect(readFileSync(file, 'utf8')).toBe(text);
  await heardBy(scripted, 'x-key', 'dear-diary');

  await gateway.restart();
  expect((await gateway.api('GET', '/config-file')).problems).toEqual([]);
  writeFileSync(join(dirname(file), '.env'), 'DIARY_KEY=from-the-file');
  await heardBy(scripted, 'x-key', 'from-the-file');
});

test('Test reads the .env that Save reads', async () => {
  const scripted = await ScriptedService.start();
  writeFileSync(join(dirname(file), '.env'), 'SHOP_KEY="in quotes"');
  const service = { url: scripted.url, headers: { 'X-Key': '${SHOP_KEY}' }, source: 'file' };
  await gateway.api('POST', '/mcp-services/test', service);
  await gateway.addService(service);
  expect(new Set(scripted.received.map(({ headers }) => headers['x-key']))).toEqual(new Set(['in quotes']));
});

test('a given variable is not shown among the arguments or in the path, and an edit keeps its reference', async () => {
  const scripted = await ScriptedService.start();
  writeFileSync(file, JSON.stringify({ mcpServers: { inpath: { url: `${scripted.url}/\${PATH_KEY}` } } }));
  await gateway.api('PATCH', '/config-file/variables', { values: { PATH_KEY: 'opensesame' } });
  const { id, url } = await named('inpath');
  expect(url).toBe(`${scripted.url}/\${PATH_KEY}`);
  await gateway.api('PATCH', `/mcp-services/${id}`, { url: `${url}/more` });
  expect(readFileSync(file, 'utf8')).toContain('/${PATH_KEY}/more');
});

test('a placeholder that comes from the .env is not replaced in the config file', async () => {
  const text = JSON.stringify({
    mcpServers: { copied: { url: 'http://127.0.0.1:9', headers: { 'X-Key': '${COPIED_KEY}' } } },
  });
  writeFileSync(join(dirname(file), '.env'), 'COPIED_KEY=your_api_key_here');
  writeFileSync(file, text);
  const service = await named('copied');
  expect((await give(service, { [service.needs[0].id]: 'real-key' })).body.code).toBe(
    'placeholder_in_variable',
  );
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('an import does not replace a working service with one that waits for a variable', async () => {
  const { url } = await ScriptedService.start();
  await gateway.addService({ name: 'working', url });
  const text = JSON.stringify({ working: { url, headers: { 'X-Key': '${NOT_SET_KEY}' } } });
  const { items } = await gateway.api('POST', '/mcp-services/import?overwrite=true', { text });
  expect([items[0].error.code, (await named('working')).needs]).toEqual(['variable_missing', []]);
});
