import { readFile } from 'node:fs/promises';
import { RESOURCE_MIME_TYPE, registerAppResource } from '@modelcontextprotocol/ext-apps/server';
import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { type Contact, contactById, contacts, describe } from './contacts.js';

const server = new McpServer({ name: 'sample-contacts', version: '1.0.0' });

/** Registers a built App. Returns the `_meta` that ties a tool to it. */
function app(name: string, permissions = {}): { ui: { resourceUri: string } } {
  const uri = `ui://contacts/${name}.html`;
  registerAppResource(server, name, uri, {}, async () => ({
    contents: [
      {
        uri,
        mimeType: RESOURCE_MIME_TYPE,
        text: await readFile(new URL(`${name}.html`, import.meta.url), 'utf8'),
        _meta: { ui: { permissions } },
      },
    ],
  }));
  return { ui: { resourceUri: uri } };
}

/** The text is for the model and for hosts with no Apps, and the data is for the App. */
const answer = (text: string, structuredContent?: Record<string, unknown>): CallToolResult => ({
  content: [{ type: 'text', text }],
  structuredContent,
});
const answerWith = (contact: Contact): CallToolResult => answer(describe(contact), { contact });

const forAppsOnly = { ui: { visibility: ['app'] } };
const byId = z.object({ id: z.int().describe("The contact's number") });

server.registerTool('who_am_i', { description: 'Tells who is signed in.' }, () =>
  answer('You are the sample user of a sample address book.'),
);

server.registerTool(
  'query_contacts',
  {
    description: 'Finds contacts by a part of their name.',
    inputSchema: z.object({ name: z.string().optional() }),
  },
  ({ name = '' }) => {
    const found = contacts.filter((contact) => contact.name.toLowerCase().includes(name.toLowerCase()));
    return answer(found.map(describe).join('\n') || 'No contact matches.');
  },
);

server.registerTool('show_clock', { description: 'Shows the time.', _meta: app('clock') }, () =>
  answer(`It is ${new Date().toString()}.`, { now: Date.now() }),
);

server.registerTool(
  'list_contacts',
  { description: 'Shows all contacts as cards.', annotations: { readOnlyHint: true }, _meta: app('list') },
  () => answer(contacts.map(describe).join('\n'), { contacts }),
);

server.registerTool(
  'edit_contact',
  {
    description: 'Shows a form to edit a contact and take its photo.',
    inputSchema: byId,
    annotations: { readOnlyHint: true },
    _meta: app('form', { camera: {} }),
  },
  ({ id }) => answerWith(contactById(id)),
);

server.registerTool(
  'update_contact',
  {
    description: 'Saves a contact.',
    inputSchema: byId.extend({ name: z.string().min(1), email: z.string(), phone: z.string() }),
    _meta: forAppsOnly,
  },
  (fields) => answerWith(Object.assign(contactById(fields.id), fields)),
);

server.registerTool(
  'upload_contact_image',
  {
    description: "Saves a contact's photo.",
    inputSchema: byId.extend({ photo: z.string().startsWith('data:image/jpeg;base64,').max(500_000) }),
    _meta: forAppsOnly,
  },
  ({ id, photo }) => answerWith(Object.assign(contactById(id), { photo })),
);

await server.connect(new StdioServerTransport());
