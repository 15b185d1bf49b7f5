import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { serve } from './basics.js';

export async function startWebhook() {
  const hook: any = { received: [], status: 200, answer: '{"errcode":0}' };
  const { port } = await serve(
    createServer(
      (request, response) =>
        void json(request).then((body) => {
          hook.received.push({ url: request.url, body, status: hook.status });
          response.writeHead(hook.status).end(hook.answer);
        }),
    ),
  );
  hook.url = `http://127.0.0.1:${port}/hook/plainsecret`;
  return hook;
}
