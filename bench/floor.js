// The floor: a bare relay that forwards frames to the service, with no checks, no log and no storage.
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { Pool } from 'undici';
import { WebSocket } from 'ws';

const { mcpEndpoint: addresses, mcpServers } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const { origin, pathname: path } = new URL(mcpServers.instant.url);
const pool = new Pool(origin);
const options = { perMessageDeflate: false, secureContext: createSecureContext() };

function dialNext() {
  const address = addresses.pop();
  if (!address) return;
  const socket = new WebSocket(address, options).on('open', dialNext);
  const relay = async (body) => {
    const reply = await pool.request({
      path,
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    const text = await reply.body.text();
    if (text) socket.send(text);
  };
  socket.on('message', (frame) => void relay(frame));
}

for (let dials = 0; dials < 64; dials++) dialNext();
