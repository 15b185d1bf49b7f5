import { INVALID_PARAMS } from '@modelcontextprotocol/client';
import type { Translate } from '../../contracts/language.js';
import { nearestNames } from '../../contracts/nearest.js';
import type { ServedBinding } from '../state/registry.js';
import type { BuiltInEntry, ServiceEntry, Toolset } from '../toolset/entries.js';
import { explainLeftOut } from '../toolset/left-out.js';
import type { Upstream } from '../upstream/upstream.js';
import {
  type Call,
  type CallOutcome,
  failure,
  mayBeGuessed,
  type ResolvedTool,
  shortNameOf,
} from './call.js';

/** The tool that a call names, if the node lets this caller call it. */
export function resolveTool(
  call: Call,
  toolset: Toolset,
  served: ServedBinding[],
  upstream: Upstream,
): ResolvedTool | undefined {
  const entry = entryFor(call, toolset);
  if (entry?.kind !== 'service') return entry;
  const bound = served.find(({ service }) => service.id === entry.serviceId);
  if (!bound) return undefined;
  const { library, builtInNames } = toolset;
  return { library, builtInNames, client: upstream.client(entry.serviceId, call.node), ...entry, ...bound };
}

/** An App uses its service's own names. So do a step and a consent, since a listed name may have moved to another tool. */
function entryFor(
  { name, caller, consent, step, run }: Call,
  toolset: Toolset,
): ServiceEntry | BuiltInEntry | undefined {
  const listed = toolset.routes.get(name);
  const isApp = caller.front === 'app' && !step;
  const { serviceId = isApp ? caller.id : undefined, tool = name } = consent?.target ?? step ?? {};
  if (!serviceId) return listed;
  const entry = toolset.entries.find((each) => each.serviceId === serviceId && each.original.name === tool);
  // A routine that has begun goes on without a step's tool, and only that step fails.
  if (entry?.leftOut === 'lacks_step' && run?.from) return entry;
  if (entry) return (isApp ? entry.isOpenToApps : !entry.leftOut) ? entry : undefined;
  return !consent && !step && listed?.kind === 'built-in' ? listed : undefined;
}

/** The log says why a tool is left out. The caller is not told that it exists. */
export function unknownTool(
  call: Call,
  { entries, offered }: Toolset,
  served: ServedBinding[],
  t: Translate,
): CallOutcome {
  const name = shortNameOf(call);
  const names = mayBeGuessed(call) ? offered.map(({ tool }) => tool.name) : [];
  const nearest = nearestNames(name, names, 5).join(', ');
  const message = t.sentences(
    t('The call failed: there is no tool named {name}.', { name }),
    nearest && t('The nearest names: {nearest}', { nearest }),
  );
  const outcome = { ...failure('refused', message), rpcError: { code: INVALID_PARAMS, message } };
  const { serviceId, leftOut } = entries.find(({ tool }) => tool.name === call.name) ?? {};
  const bound = served.find(({ service }) => service.id === serviceId);
  return bound && leftOut
    ? { ...outcome, cause: `${bound.service.name}: ${explainLeftOut(leftOut, bound.binding, t)}` }
    : outcome;
}
