import { connect, createServer } from 'node:net';
import { serve } from './basics.js';

/**
 * A proxy for Postgres. It passes a statement on, and drops its connection in place of the answer, the first time that it
 * holds `cut.at`. With `cut.after`, only a connection that has sent that text counts. With `cut.isSwallowed`, the statement
 * is not passed on. While `cut.isDown`, every connection that sends anything is dropped.
 */
export async function startCutter(url) {
  const cut: any = { url: new URL(url) };
  const target = Number(cut.url.port);
  const { port } = await serve(
    createServer((client) => {
      const server = connect(target, '127.0.0.1').on('error', () => {});
      const drop = () => void (client.destroy(), server.destroy());
      let armedBy;
      server.pipe(client);
      client.on('close', drop).on('data', (sent) => {
        if (cut.isDown) return drop();
        if (cut.after && sent.includes(cut.after)) armedBy = cut.after;
        if (!cut.at || !sent.includes(cut.at) || (cut.after && armedBy !== cut.after))
          return void server.write(sent);
        cut.at = armedBy = undefined;
        cut.onCut?.();
        if (cut.isSwallowed) return drop();
        server.unpipe(client).once('data', drop).resume().write(sent);
      });
    }),
  );
  cut.url.port = `${port}`;
  return cut;
}
