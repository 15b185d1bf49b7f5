// Tells who set a rule, where a profile's binding and a node's own both apply.
import { type KeyedRule, rulesFor } from '../../../contracts/rules.js';
import { areTrusted } from '../../../contracts/sharing.js';
import type { Layer } from '../../state/effective-bindings.js';
import { isSecret } from '../../state/fixed-secrets.js';
import type { Owner } from '../../state/records.js';
import { canGive, guardOf } from '../../toolset/tool-rules.js';
import { withBoundArguments } from '../arguments.js';
import type { Call, PreparedCall, ServiceTool } from '../call.js';

/** Hours and limits follow the time zone of whoever set them. */
export const authoredRules = ({ layers, original }: ServiceTool): (KeyedRule & Pick<Layer, 'author'>)[] =>
  layers.flatMap(({ rules, author }) => rulesFor(rules, original.name).map((rule) => ({ ...rule, author })));

/** Who decides an approval: the profile's owner, unless only the node's own binding can ask for one. */
export function approverOf({ layers, original, kinds }: ServiceTool): Owner {
  const asks = ({ rules, devices }: Layer): boolean =>
    canGive([...rulesFor(rules, original.name), ...guardOf(devices, kinds)], 'approve');
  return (layers.find(asks) ?? layers[0]).author;
}

/** Whether a parameter that the caller cannot give has a secret value from someone else's profile. */
export function isProfilesSecret({ call, tool, args }: PreparedCall, name: string): boolean {
  if (tool.kind !== 'service' || !tool.inherited || areTrusted(call.node.owner, tool.layers[0].author))
    return false;
  const { fixedArguments, rules } = tool.inherited;
  return (
    !Object.hasOwn(tool.tool.inputSchema.properties ?? {}, name) &&
    isSecret(args[name], name) &&
    Object.hasOwn(withBoundArguments({}, fixedArguments, rules, tool.schema), name)
  );
}

/** Whether an argument holds a secret of someone else's routine. */
export const isStepsSecret = ({ node, step }: Call, name: string): boolean =>
  step !== undefined && Object.hasOwn(step.masked, name) && !areTrusted(node.owner, step.author);
