import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, unique } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { onBothDatabases } from '../../support/postgres.js';
import { ScriptedService } from '../../support/scripted-service.js';

const url = 'http://127.0.0.1:9/mcp';

onBothDatabases('writes at the same moment', (environment) => {
  let gateway;

  beforeAll(async () => {
    gateway = await Gateway.start(await environment());
  });

  test.each(['database', 'file'])(
    'edits of different fields of a service in the %s are all kept',
    async (source) => {
      const { id } = await gateway.addService({ url, source });
      for (let round = 1; round <= 5; round++) {
        const edits = [{ description: `${round}` }, { timeoutMs: 1000 + round }, { toolsOff: [`${round}`] }];
        await Promise.all(edits.map((edit) => gateway.api('PATCH', `/mcp-services/${id}`, edit)));
        expect(await gateway.api('GET', `/mcp-services/${id}`)).toMatchObject(Object.assign({}, ...edits));
      }
    },
  );

  test.each([
    ['mcp-servers', 'one ws://127.0.0.1:9/one\nws://127.0.0.1:9/two'],
    ['mcp-services', JSON.stringify({ mcpServers: { one: { url }, two: { url } } })],
  ])('of ten equal imports of %s, one creates and nine find nothing to do', async (route, text) => {
    const answers = await Promise.all(
      Array.from({ length: 10 }, () => gateway.api('POST', `/${route}/import`, { text })),
    );
    expect(answers.flatMap(({ items }) => items.map(({ outcome }) => outcome)).toSorted()).toEqual([
      ...Array(2).fill('create'),
      ...Array(18).fill('unchanged'),
    ]);
  });

  test('a name goes to the file or to the database, and not to both', async () => {
    for (let round = 0; round < 5; round++) {
      const name = unique('raced');
      const answers = await Promise.all(
        ['file', 'database'].map((source) =>
          gateway.request('POST', '/api/mcp-services', { name, url, source }),
        ),
      );
      expect(answers.map(({ body }) => body.code ?? 'created').toSorted()).toEqual(['created', 'name_taken']);
    }
  });

  test('a bulk action on nodes that are being deleted is done or refused, and never an internal error', async () => {
    const { id: serviceId } = await gateway.addService({ url });
    for (let round = 0; round < 10; round++) {
      const ids = [(await gateway.addNode()).id];
      const answers = await Promise.all(
        [{ action: 'delete' }, { action: 'bind', serviceId }].map((body) =>
          gateway.request('POST', '/api/mcp-servers/bulk', { ids, ...body }),
        ),
      );
      for (const { status } of answers) expect([200, 409]).toContain(status);
    }
  });

  test('a namesake that is up, from an edit of the file by hand, hides no outage from the metrics', async () => {
    const { name } = await gateway.addService({ url });
    mkdirSync(join(gateway.home, '.agents'), { recursive: true });
    writeFileSync(
      join(gateway.home, '.agents/.mcp.json'),
      JSON.stringify({ mcpServers: { [name]: { url: (await ScriptedService.start()).url } } }),
    );
    await eventually(async () =>
      expect(
        (await gateway.api('GET', `/mcp-services?q=${name}`)).items.map(({ health }) => health.state),
      ).toEqual(['down', 'up']),
    );
    expect((await gateway.request('GET', '/metrics')).text).toContain(`service_up{service="${name}"} 0`);
  });
});
