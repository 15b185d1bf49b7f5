// Makes one catalog of the programs behind a bridge's sockets. A socket says only its server's name, which two may share.
import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { intersection, sortBy, uniqBy } from 'es-toolkit/array';
import { listIn } from '../../../contracts/json.js';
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
interface Program {
  server: string;
  signature: string;
  /** Maps each name in the catalog to the program's own name for that tool. */
  names: Record<string, string>;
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

  // A new signature is an edit of the absent program with that server's name, and with the most tools in common.
  const pairs = live.flatMap((listing) =>
    [...absent].flatMap((program) => {
      if (former.has(listing.signature) || program.server !== listing.server) return [];
      const common = intersection(
        Object.values(program.names),
        listing.tools.map(({ name }) => name),
      );
      return { signature: listing.signature, program, common: common.length };
    }),
  );
  for (const { signature, program } of pairs.toSorted((a, b) => b.common - a.common))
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
  const kept = keepsAbsent ? [...absent].slice(0, limits.bridgeSockets.service) : [];
  tools.push(...stored.tools.filter(({ name }) => kept.some(({ names }) => Object.hasOwn(names, name))));
  assertSize(tools);
  return {
    tools,
    problems: live.flatMap(({ problems }) => problems),
    notes: sortBy([...programs, ...kept], ['signature']),
  };
}

function assertSize(tools: Tool[]): void {
  const problem =
    (tools.length > limits.catalogEntries &&
      new Problem('catalog_too_large', { limit: limits.catalogEntries })) ||
    (Buffer.byteLength(JSON.stringify(tools)) > limits.catalogBytes &&
      new Problem('catalog_too_big', { limit: inMib(limits.catalogBytes) }));
  if (problem) throw new ServiceFailure(problem, 'abandoned');
}
