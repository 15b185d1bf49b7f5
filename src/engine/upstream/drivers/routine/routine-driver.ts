import type { Tool } from '@modelcontextprotocol/client';
import { phrase } from '../../../../contracts/language.js';
import { namesIn, type Routine } from '../../../../contracts/routine.js';
import { invalidInput } from '../../../../platform/errors/problem.js';
import type { Driver } from '../../driver.js';
import { reviseRoutines } from './revise-routines.js';
import { routinesField } from './routine-schema.js';
import { maskRoutine } from './stored-secrets.js';

interface RoutineConfig {
  transport: 'routines';
  routines: Routine[];
}

/** A service of routines. The engine runs their steps, since each is a call of the node, so its client only lists them. */
export const routineDriver: Driver<RoutineConfig> = {
  transports: ['routines'],
  fields: { routines: routinesField as Driver<RoutineConfig>['fields']['routines'] },
  impliedBy: ['routines'],
  revise: ({ transport, routines = [] }, stored) => ({
    transport,
    routines: reviseRoutines(routines, stored.routines ?? []),
  }),
  mask: (config) => ({ ...config, routines: config.routines.map(maskRoutine) }),
  targetOf: ({ routines }) => routines.map(({ name }) => name).join(', '),
  identityOf: ({ routines }) => routines,
  fillableParts: () => [],
  blanks: { isKept: () => true },
  routinesIn: ({ routines }) => routines,
  toolsIn: ({ routines }) => routines.map(toolOf),
  createClient: ({ routines }) => ({
    readCatalog: async () => ({ tools: routines.map(toolOf) }),
    callTool() {
      throw invalidInput(phrase('This tool works for a node. Bind the service, and try it there.'));
    },
    async close() {},
  }),
};

/** An argument that `parameters` does not describe is a required text, since a step without it might reach more than was meant. */
function toolOf({ name, description, parameters = {}, steps }: Routine): Tool {
  const implied = namesIn(steps, 'arg').filter((each) => !Object.hasOwn(parameters.properties ?? {}, each));
  const properties = {
    ...parameters.properties,
    ...Object.fromEntries(implied.map((each) => [each, { type: 'string' }])),
  };
  const required = [...new Set([...(parameters.required ?? []), ...implied])];
  const inputSchema = { ...parameters, type: 'object', properties, required };
  return { name, description: description || name, inputSchema } as Tool;
}
