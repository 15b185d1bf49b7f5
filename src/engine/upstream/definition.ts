// A service's definition, whatever its kind.
import { omitBy, pick } from 'es-toolkit/object';
import { z } from 'zod';
import { type JsonObject, textOf } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import { maskUrl } from '../../platform/secrets/masking.js';
import { statedDefaultsSchema } from '../state/choice-schema.js';
import { lackingAmong, lookupFor, placeholdersOfService } from '../state/node-values.js';
import { type ConnectionConfig, connectionOf, type Definition, type NodeRecord } from '../state/records.js';
import { driverOf, DRIVERS } from './drivers/index.js';
import { fieldText } from './field-text.js';

export const DEFAULT_TIMEOUT_MS = 300_000;

/** Goes before a URL that is none until its variable is set. */
export const UNSET_URL = 'http://unset.invalid/?';

export const driverFields = Object.assign({}, ...DRIVERS.map(({ fields }) => fields)) as Record<
  never,
  z.ZodType
>;

export const definitionSchema = z.object({
  transport: z
    .enum(DRIVERS.flatMap(({ transports }) => transports))
    .describe('`auto` tries Streamable HTTP and SSE.'),
  ...driverFields,
  timeoutMs: z.int().min(1).max(86_400_000).describe('How long a call may run.'),
  isSeparate: z.boolean().optional().describe('Gives each node a connection or a program of its own.'),
  plainNames: z
    .array(fieldText)
    .optional()
    .describe('Headers or variables that are shown and not masked, unless they look like credentials.'),
  toolsOff: z.array(fieldText).optional().describe('Tools that no node gets.'),
  toolsOnly: z.array(fieldText).nullish().describe('If given, no node gets any other tool.'),
  toolDescriptions: z
    .record(fieldText, fieldText)
    .optional()
    .describe("Descriptions that replace the service's own, for every node."),
  defaults: statedDefaultsSchema.optional(),
});

export type DefinitionInput = Partial<Definition> & JsonObject;

/** Makes a definition from what a user gave. What they left out or left masked comes from the stored one. */
export function reviseDefinition(edit: DefinitionInput, stored?: Definition): Definition {
  const given = { ...stored, ...edit, transport: edit.transport ?? impliedTransport(edit, stored) };
  const {
    timeoutMs = DEFAULT_TIMEOUT_MS,
    toolsOff,
    toolsOnly,
    toolDescriptions,
    plainNames,
    defaults,
  } = given;
  const config = driverOf(given).revise(given, stored ?? {});
  // An edit that puts a value in place of a reference settles that variable.
  const unset = given.unsetVariables?.filter((name) => JSON.stringify(config).includes(`\${${name}}`));
  const offer = { timeoutMs, toolsOff, toolsOnly: toolsOnly ?? undefined, toolDescriptions };
  const inputs = pick(given.inputs ?? {}, unset ?? []);
  const lists = omitBy(
    { plainNames, unsetVariables: unset, inputs, defaults },
    (each) => !Object.keys(each ?? {}).length,
  );
  // Without its undefined fields, so that it compares equal to what comes back from the database.
  return JSON.parse(
    JSON.stringify({ ...config, isSeparate: given.isSeparate || undefined, ...offer, ...lists }),
  ) as Definition;
}

/** A service keeps its transport, unless the edit gives a field that only another kind has. */
function impliedTransport(edit: DefinitionInput, stored?: Definition): string {
  const implied = DRIVERS.findLast(({ impliedBy }) => impliedBy.some((field) => edit[field]));
  if (stored && (!implied || implied.impliedBy.every((field) => field in driverOf(stored).fields)))
    return stored.transport;
  return (implied ?? DRIVERS[0]).transports[0];
}

/** How this node reaches the service. @throws Problem where it lacks a value, or has one that does not fit */
export function fillDefinition(
  definition: Definition,
  node: NodeRecord,
  serviceId: string,
): ConnectionConfig {
  const [name] = lackingAmong(placeholdersOfService(definition), node, serviceId);
  if (name) throw new Problem('value_lacking', { name });
  return driverOf(definition).fill(connectionOf(definition), lookupFor(node, serviceId));
}

export const maskDefinition = ({ inputs, ...definition }: Definition): Definition => ({
  ...definition,
  ...driverOf(definition).mask(definition, definition.plainNames),
});

/** Its URL or its command line, with secrets masked. */
export function describeTarget(definition: Definition): string {
  const target = driverOf(definition).targetOf(definition);
  return target.startsWith(UNSET_URL)
    ? maskUrl(target.slice(UNSET_URL.length))
    : driverOf(definition).targetOf(maskDefinition(definition));
}

/** The fields of an edit that hold something, and belong to another kind than the definition that came of it. */
export const unusedFields = (edit: DefinitionInput, definition: ConnectionConfig): string[] =>
  Object.keys(driverFields).filter(
    (field) =>
      !(field in driverOf(definition).fields) && !['', '[]', '{}', 'null'].includes(textOf(edit[field])),
  );
