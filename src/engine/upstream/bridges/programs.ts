// Makes one catalog of the programs behind a bridge's sockets. A socket says only its server's name, which two may share.
import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { sortBy, uniqBy } from 'es-toolkit/array';
import { canonicalJson, listIn } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { inMib, limits } from '../../../platform/settings/limits.js';
import type { Catalog } from '../../state/records.js';
import { Namer } from '../../toolset/names.js';
import type { ListedCatalog } from '../client.js';
import { ServiceFailure } from '../failure.js';

/** What one socket offers. */
export interface Listing extends Pick<Catalog, 'tools' | 'problems'> {
  server: string;
}

/** A program that has connected, now or before. The catalog's notes keep these. */
export interface Program {
  server: string;
  signature: string;
  /** Maps each name in the catalog to the program's own name for that tool. */
  names: Record<string, string>;
  /** Its tools are no longer listed, and its names wait for its return. */
  isForgotten?: true;
}

/** Two sockets with the same signature are the same program, and either may take its calls. */
export const signatureOf = ({ server, tools }: Listing): string =>
  hash('sha256', JSON.stringify([server, tools.map(({ name }) => name).toSorted()]), 'base64url');

export const programsIn = ({ notes }: Pick<Catalog, 'notes'>): Program[] => listIn(notes) as Program[];

/**
 * A name stays with the program that has it, whatever the order in which they arrive, since rules are kept by name.
 * @param listings the newest socket first
 * @throws ServiceFailure if it is too large
 */
export function catalogOf(
  listings: Listing[],
  stored: Pick<Catalog, 'tools' | 'notes'>,
  { keepsAbsent }: { keepsAbsent: boolean },
): ListedCatalog {
  const signed = listings.map((listing) => ({ ...listing, signature: signatureOf(listing) }));
  const live = sortBy(
    uniqBy(signed, ({ signature }) => signature),
    ['server', 'signature'],
  );
  const before = programsIn(stored);
  const absent = new Set(
    before.filter(({ signature }) => !live.some((each) => each.signature === signature)),
  );
  const former = new Map(before.map((program) => [program.signature, program]));

  const storedTools = new Map(stored.tools.map((tool) => [tool.name, tool]));
  const pairs = live.flatMap((listing) =>
    (former.has(listing.signature) ? [] : [...absent]).map((program) => ({
      signature: listing.signature,
      program,
      likeness: likenessOf(listing, program, storedTools),
    })),
  );
  for (const { signature, program } of pairs
    .filter(({ likeness }) => likeness)
    .toSorted((a, b) => b.likeness - a.likeness))
    if (!former.has(signature) && absent.delete(program)) former.set(signature, program);

  // Every stored name is taken, so a tool that goes in this reading does not hand its name straight to another program's.
  const namer = new Namer(
    'any',
    before.flatMap(({ names }) => Object.keys(names)),
  );
  const tools: Tool[] = [];
  const programs = live.map(({ server, signature, tools: own }): Program => {
    const known = new Map(
      Object.entries(former.get(signature)?.names ?? {}).map(([given, name]) => [name, given]),
    );
    const fresh = own.filter(({ name }) => !known.has(name));
    for (const [index, given] of namer
      .nameAll(
        server,
        fresh.map(({ name }) => ({ name })),
      )
      .entries())
      known.set(fresh[index]?.name ?? '', given);
    tools.push(...own.map((tool) => ({ ...tool, name: known.get(tool.name) ?? tool.name })));
    return {
      server,
      signature,
      names: Object.fromEntries(own.map(({ name }) => [known.get(name) ?? name, name])),
    };
  });
  const kept = sortBy([...absent], [({ isForgotten }) => Number(isForgotten ?? false)])
    .slice(0, limits.bridgeSockets.service)
    .map((program): Program => (keepsAbsent ? program : { ...program, isForgotten: true }));
  for (const { names } of kept.filter(({ isForgotten }) => !isForgotten))
    tools.push(...Object.keys(names).flatMap((name) => storedTools.get(name) ?? []));
  assertSize(tools);
  return {
    tools,
    problems: live.flatMap(({ problems }) => problems),
    notes: sortBy([...programs, ...kept], ['signature']),
  };
}

/**
 * How many tools a listing shares with an absent program, if it is an edit of that, and else 0. Copies of one sample
 * share their server's name, and often a tool's, so that alone must not hand one program's names to another.
 */
function likenessOf({ server, tools }: Listing, program: Program, storedTools: Map<string, Tool>): number {
  const before = new Map(
    Object.entries(program.names).map(([given, name]) => [name, storedTools.get(given)]),
  );
  const common = tools.filter(({ name }) => before.has(name));
  const isEdit =
    common.length === Math.min(tools.length, before.size) ||
    common.length * 2 > Math.max(tools.length, before.size) ||
    common.every(
      (tool) => canonicalJson({ ...before.get(tool.name), name: tool.name }) === canonicalJson(tool),
    );
  return server === program.server && isEdit ? common.length : 0;
}

function assertSize(tools: Tool[]): void {
  const problem =
    (tools.length > limits.catalogEntries &&
      new Problem('catalog_too_large', { limit: limits.catalogEntries })) ||
    (Buffer.byteLength(JSON.stringify(tools)) > limits.catalogBytes &&
      new Problem('catalog_too_big', { limit: inMib(limits.catalogBytes) }));
  if (problem) throw new ServiceFailure(problem, 'abandoned');
}
