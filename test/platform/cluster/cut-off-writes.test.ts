import { until } from '../../support/basics.js';
import { startCutter } from '../../support/cutter.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { newDatabase } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';

describeWith('postgresql')('a node that is disabled loses its socket', () => {
  let gateway, endpoint, cut;

  beforeAll(async () => {
    [endpoint, cut] = [await startEndpoint(), await startCutter(await newDatabase())];
    gateway = await Gateway.start({ DATABASE_URL: cut.url.href, SWITCHBOARD_SECRET_KEY: 'k'.repeat(32) });
  });

  test.each([
    ['its commit', 'COMMIT'],
    ['the read that follows', 'FROM nodes WHERE id = ANY($1) ORDER BY position'],
  ])('though the answer to %s is lost', async (_, statement) => {
    const { node, agent } = await gateway.connect(endpoint);
    cut.at = statement;
    expect((await gateway.request('POST', `/api/mcp-servers/${node.id}/disable`)).body.code).toBe(
      'database_away',
    );
    await until(() => agent.lines.length === 0);
  });
});
