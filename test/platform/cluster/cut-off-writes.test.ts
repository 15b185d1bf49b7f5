import { connect, createServer } from 'node:net';
import { serve, until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { newDatabase } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';

/** Passes a statement on, and drops its connection in place of the answer, the first time that it holds `cut.at`. */
async function startCutter(url) {
  const cut = { at: undefined, url: new URL(url) };
  const target = Number(cut.url.port);
  const { port } = await serve(
    createServer((client) => {
      const server = connect(target, '127.0.0.1').on('error', () => {});
      client.pipe(server).pipe(client);
      client.on('data', (sent) => {
        if (!cut.at || !sent.includes(cut.at)) return;
        cut.at = undefined;
        server
          .unpipe(client)
          .once('data', () => (client.destroy(), server.destroy()))
          .resume();
      });
    }),
  );
  cut.url.port = `${port}`;
  return cut;
}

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
