// The list of the kinds of service. It stands below `upstream/driver.ts`, because the mirror has questions for a kind too.
import type { Tool } from '@modelcontextprotocol/client';
import type { Translate } from '../../contracts/language.js';
import type { Routine, Step } from '../../contracts/routine.js';
import { cached } from '../../platform/cached.js';
import { StartupError } from '../../platform/errors/problem.js';
import type { ConnectionConfig } from './records.js';

/** The part of a driver that sharing and a node's values depend on. */
export interface ServiceKind<Config extends ConnectionConfig = ConnectionConfig> {
  /** The values of `transport` that mean this kind. The first is its default. */
  transports: [Config['transport'], ...Config['transport'][]];
  /** A program runs with the gateway's rights, so only an admin may have one. It is not started just for a health check. */
  runsProgram?: boolean;
  /** The parts of a config in which a node's values are filled in. By default, that is all of it. */
  fillableParts?(config: Config): unknown;
  /** Gives the tools in a node's language, for a kind whose words are ours. */
  toolsIn?(config: Config, t: Translate): Tool[];
  /** Gives the tools that the engine runs as several calls of their node. */
  routinesIn?(config: Config): Routine[];
}

export const serviceKinds: ServiceKind[] = [];

export function kindOf({ transport }: ConnectionConfig): ServiceKind {
  const kind = serviceKinds.find(({ transports }) => transports.includes(transport));
  if (!kind)
    throw new StartupError(
      `A service has the transport "${transport}", which only a newer Switchboard knows: upgrade this one.`,
    );
  return kind;
}

/** The steps of each of a service's routines, by its name. */
export const routinesOf = cached(
  (config: ConnectionConfig): Map<string, Step[]> =>
    new Map(
      kindOf(config)
        .routinesIn?.(config)
        .map(({ name, steps }) => [name, steps]),
    ),
);
