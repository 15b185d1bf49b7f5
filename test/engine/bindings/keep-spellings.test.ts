import { omit } from 'es-toolkit/object';
import pg from 'pg';
import {
  readConfiguration,
  upgrade,
  writeConfiguration,
} from '../../../build/platform/database/configuration.js';
import { Gateway, namesOf } from '../../support/gateway.js';
import { newDatabase } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';

describeWith('postgresql')('a node from an older backup', () => {
  test('keeps its names and rules, while new tools and new nodes are transliterated', async () => {
    const gateway = await Gateway.start({ DATABASE_URL: await newDatabase() });
    const scripted = await ScriptedService.start(['bật_đèn', 'свет', 'звук']);
    const service = await gateway.addService({ name: 'Nhà đẹp', url: scripted.url });
    const profile = await gateway.api('POST', '/profiles', { name: 'Home' });
    await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: service.id });
    const old = await gateway.addNode({ profileId: profile.id });
    const strict = await gateway.addNode();
    await gateway.api('POST', `/mcp-servers/${strict.id}/bindings`, {
      serviceId: service.id,
      rules: { bật_đèn: { access: 'approve' } },
    });
    const client = new pg.Client(gateway.env.DATABASE_URL);
    await client.connect();
    const { tables } = await readConfiguration(client);
    const nodes = tables.nodes.map((row) => omit(row, ['keptSpellings']));
    await client.query('BEGIN');
    await writeConfiguration(
      client,
      upgrade({ migration: '0021_call_blocks', tables: { ...tables, nodes } }),
    );
    await client.query('COMMIT');
    await client.end();
    await gateway.restart();
    const check = await gateway.api('POST', `/mcp-servers/${strict.id}/check`, {
      name: 'bat_en',
      arguments: {},
    });
    expect(check.verdict).toBe('approve');

    scripted.tools.unshift(tool('tắt_đèn'));
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    const fresh = await gateway.addNode({ profileId: profile.id });
    await gateway.restart();
    const namesAt = async ({ id }) => namesOf((await gateway.api('GET', `/mcp-servers/${id}/tools`)).tools);
    expect(await namesAt(old)).toEqual(['tat_den', 'bat_en', 'tool', 'Nha_ep_tool']);
    expect(await namesAt(fresh)).toEqual(['tat_den', 'bat_den', 'svet', 'zvuk']);
  });
});
