// An MCP server on stdio that misbehaves as real ones do. Its first argument names one more vice.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [vice] = process.argv.slice(2);
if (process.env.STARTS_FILE) appendFileSync(process.env.STARTS_FILE, `${process.pid}\n`);

if (vice === 'gbk-crash') {
  process.stderr.write(
    Buffer.concat([Buffer.from(`key=${process.env.API_KEY} `), Buffer.from([0xb4, 0xed, 0xce, 0xf3, 0x0a])]),
  );
  process.exit(3);
} else if (vice === 'wrapper') {
  // As npx does, it runs the real server as a child of its own.
  spawn(process.execPath, [process.argv[1], 'stubborn'], { stdio: 'inherit' });
} else {
  if (vice === 'stubborn') {
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
  }
  if (vice === 'slow-to-save')
    process.stdin.on('end', () => setTimeout(() => appendFileSync(process.env.STARTS_FILE, 'saved\n'), 300));
  console.log('Welcome to the server {v1}\n{"level":"info"}');
  createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (vice === 'deaf-to-ping' && method !== 'initialize')
      appendFileSync(process.env.STARTS_FILE, `${method}\n`);
    if (vice === 'deaf-to-ping' && method === 'ping') return;
    if (params?.arguments?.confuse)
      console.log('{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"I am confused"}}');
    else if (id !== undefined)
      process.stdout.write(
        `working... ${JSON.stringify({ jsonrpc: '2.0', id, result: answer(method, params) })}\r\n`,
      );
  });
}

function answer(method, params) {
  if (method === 'initialize')
    return {
      protocolVersion: '2024-11-05',
      capabilities: { tools: {} },
      serverInfo: { name: 'noisy', version: '1' },
    };
  if (method === 'tools/list')
    return { tools: ['about', 'die'].map((name) => ({ name, inputSchema: { type: 'object' } })) };
  if (method !== 'tools/call') return {};
  if (params.arguments?.bytes)
    return { content: [{ type: 'text', text: 'x'.repeat(params.arguments.bytes) }] };
  if (params.name === 'die') throw new Error('Out of cheese');
  return {
    content: [
      {
        type: 'text',
        text: JSON.stringify({
          pid: process.pid,
          cwd: process.cwd(),
          env: process.env,
          args: process.argv.slice(2),
        }),
      },
    ],
  };
}
