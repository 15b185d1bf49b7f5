import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const say = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });
const room = z.enum(['kitchen', 'study', 'bedroom']).describe('Which room');

/** A make-believe home, served over Streamable HTTP on loopback, for the demo. */
export async function startExampleService(): Promise<{ url: string; close(): void }> {
  const brightness = { kitchen: 0, study: 60, bedroom: 0 };
  const handler = createMcpHandler(() => {
    const home = new McpServer({ name: 'sample-home', version: '1.0.0' });
    home.registerTool(
      'set_light',
      {
        description: "Sets a room's light.",
        inputSchema: z.object({ room, percent: z.int().min(0).max(100).describe('0 is off') }),
      },
      (args) => say(`The ${args.room} light is now at ${(brightness[args.room] = args.percent)}%.`),
    );
    home.registerTool('list_lights', { description: 'Tells how bright each light is.' }, () =>
      say(
        Object.entries(brightness)
          .map(([name, percent]) => `${name}: ${percent}%`)
          .join(', '),
      ),
    );
    home.registerTool(
      'unlock_door',
      {
        description: 'Unlocks a door.',
        inputSchema: z.object({ door: z.enum(['front', 'garden']) }),
        annotations: { destructiveHint: true },
      },
      ({ door }) => say(`The ${door} door is unlocked.`),
    );
    return home;
  });
  const serve = toNodeHandler(handler);
  const server = createServer((request, response) => void serve(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    close: () => void server.close(),
  };
}
