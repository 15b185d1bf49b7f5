import type { Tool } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { type Fault, Problem } from '../reporting/problem.js';
import { limits } from '../settings/limits.js';
import type { Catalog } from '../store/records.js';
import { ServiceFailure } from './failure.js';
import type { ServiceClient } from './service-client.js';

/** Only what the gateway relies on is checked. Everything else passes through. */
const toolSchema = z.looseObject({
  name: z.string().min(1).max(1000),
  description: z
    .string()
    .nullish()
    .transform((text) => text ?? undefined),
  inputSchema: z.looseObject({ type: z.literal('object').default('object') }).prefault({}),
});

/** Reads everything that a service offers. A malformed entry is reported and hides no other. */
export async function readCatalog(client: ServiceClient, timeoutMs: number): Promise<Catalog> {
  const { capabilities } = await client.connect();
  const entries = await readPages(client, 'tools', timeoutMs).catch((failure: ServiceFailure) => {
    // Some services list tools without declaring any, so we ask all of them.
    if (capabilities.tools || failure.fate !== 'refused') throw failure;
    return [];
  });

  const tools = new Map<string, Tool>();
  const problems: Fault[] = [];
  entries.forEach((entry, index) => {
    const { data: tool, error } = toolSchema.safeParse(entry);
    if (tool && !tools.has(tool.name)) return void tools.set(tool.name, tool);
    const name = z.object({ name: z.string() }).safeParse(entry).data?.name ?? `#${index + 1}`;
    const [issue] = error?.issues ?? [];
    const reason = issue ? `${issue.path.join('.')}: ${issue.message}` : 'its name is listed twice';
    problems.push(new Problem('tool_malformed', { name, reason }).toFault());
  });
  return { tools: [...tools.values()], problems };
}

async function readPages(client: ServiceClient, kind: 'tools', timeoutMs: number): Promise<unknown[]> {
  let entries: unknown[] = [];
  const cursors = new Set<unknown>();
  let cursor: unknown;
  do {
    cursors.add(cursor);
    const page = await client.request(`${kind}/list`, cursor ? { cursor } : {}, { timeoutMs });
    if (!Array.isArray(page[kind])) {
      throw new ServiceFailure(new Problem('service_not_mcp', { reason: `no list of ${kind}` }), 'refused');
    }
    entries = entries.concat(page[kind]);
    if (Math.max(entries.length, cursors.size) > limits.catalogEntries) {
      throw new ServiceFailure(
        new Problem('catalog_too_large', { limit: limits.catalogEntries }),
        'abandoned',
      );
    }
    cursor = page.nextCursor;
  } while (cursor && !cursors.has(cursor));
  return entries;
}
