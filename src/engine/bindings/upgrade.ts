// Converts the bindings that 0.2 stored. It belongs to the migration `0012_safe_bindings`, and serves backups too.
import { isDeepStrictEqual } from 'node:util';
import { difference, intersection, isSubset } from 'es-toolkit/array';
import {
  DEVICE_KINDS,
  type DeviceKind,
  type Devices,
  isOpener,
  LIGHTS_AND_FANS,
} from '../../contracts/devices.js';
import { intentOf, isBarredBy, kindsByTool } from '../../contracts/home-assistant.js';
import { type Bound, hasRange, ruleAt, type Rules, type Verdict, VERDICTS } from '../../contracts/rules.js';
import { areTrusted } from '../../contracts/sharing.js';
import type { Transaction } from '../../platform/database/database.js';
import { sql } from '../../platform/database/sql.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import { fromParts, keyAt, partsOf } from '../state/choice-parts.js';
import { withDifferences } from '../state/differences.js';
import { type Catalog, type Choices, hasRestrictions, NO_CHOICES, type Owner } from '../state/records.js';
import { OWNER } from '../state/rows.js';
import { commonParameters, reviewedToolsOf, reviewsAfter } from '../toolset/review.js';
import { readBindings, type StoredBinding, updateBindings } from './binding-rows.js';
import { servingServices } from './new-bindings.js';

/** A custom intent or the admin's `call_action` can open the home as well. */
const NOT_OPENING = DEVICE_KINDS.filter(
  (kind) => !isOpener(kind) && !['intent_script', 'other'].includes(kind),
);

/** The kinds that any new tool may be of. */
const OPEN_ENDED: DeviceKind[] = ['script', 'intent_script', 'other'];

export async function upgradeBindings(transaction: Transaction, sealer: Sealer): Promise<void> {
  const old = await readBindings(transaction, sql`"needsUpgrade"`);
  if (old.length === 0) return;
  const services = await servingServices(transaction, sealer, [
    ...new Set(old.map(({ serviceId }) => serviceId)),
  ]);
  const bindings = old.map((binding) => {
    const { catalog } = services.get(binding.serviceId) as { catalog: Catalog };
    return { ...binding, ...upgradeChoices(binding, catalog) };
  });
  await updateBindings(transaction, await withProfiles(transaction, bindings));
}

export function upgradeChoices(old: Choices, catalog: Catalog): Choices {
  const names = catalog.tools.map(({ name }) => name);
  // "Tick all" stood for all operations of an OpenAPI document, also those that are added to it later.
  const tools = old.tools ?? (catalog.notes ? names : null);
  const choices = withDevices({ ...old, tools }, catalog);
  const reviewedTools = reviewedToolsOf(old, catalog.tools);
  return {
    ...choices,
    reviews: reviewsAfter(old, { ...choices, reviewedTools }, catalog.tools),
    awaited: names.length === 0 && hasRestrictions(old) && !old.reviews ? ['reviews'] : [],
  };
}

const boundOf = ({ rules }: Choices, tool: string, parameter: string): Bound =>
  ruleAt(rules, tool)?.arguments?.[parameter] ?? {};

/** Removes these bounds. A rule that has no range left loses its `otherwise`, and an empty rule is removed. */
function withoutBounds(rules: Rules, tools: string[], parameter: string, fields: (keyof Bound)[]): Rules {
  const choices = { ...NO_CHOICES, rules };
  const parts = partsOf(choices);
  for (const tool of tools)
    for (const field of fields) parts.delete(keyAt('rules', tool, 'arguments', parameter, field));
  for (const [tool, rule] of Object.entries(fromParts(parts, [choices]).rules))
    if (!hasRange(rule)) parts.delete(keyAt('rules', tool, 'otherwise'));
  return fromParts(parts, [choices]).rules;
}

/** The rules that the presets "Lights and fans only" and "This room by default" made become `devices`. */
function withDevices(old: Choices, catalog: Catalog): Choices {
  const homeTools = kindsByTool(catalog);
  if (homeTools.size === 0) return { ...old, devices: LIGHTS_AND_FANS };
  const selected = catalog.tools.filter(({ name }) => old.tools?.includes(name) ?? true);
  const switches = selected
    .filter((tool) => intentOf(tool)?.name.startsWith('HassTurn'))
    .map(({ name }) => name);

  // If the area has any other bound beside its default, the rule keeps a speaker to its room, and so stays a rule.
  const { default: room } = boundOf(old, switches[0] ?? '', 'area');
  const isFree = typeof room === 'string' && !commonParameters(old).includes('area');
  const inRoom = Object.keys(old.rules).filter(
    (tool) => isFree && isDeepStrictEqual(boundOf(old, tool, 'area'), { default: room }),
  );
  const choices = { ...old, rules: withoutBounds(old.rules, inRoom, 'area', ['default']) };

  const converted =
    switches.length > 0 && switches.every((tool) => hasPresetBound(old, tool))
      ? fromPreset(choices, homeTools, switches)
      : { ...choices, devices: { allowed: NOT_OPENING, otherwise: 'approve' as const } };
  return {
    ...converted,
    devices: { ...converted.devices, ...(inRoom.length > 0 && { room: room as string }) },
  };
}

const hasPresetBound = (choices: Choices, tool: string): boolean =>
  Boolean(boundOf(choices, tool, 'domain').allowed && boundOf(choices, tool, 'domain').default);

function fromPreset(
  old: Choices,
  homeTools: Map<string, readonly DeviceKind[]>,
  switches: string[],
): Choices & { devices: Devices } {
  const kindsOf = (tool: string): readonly DeviceKind[] => homeTools.get(tool) ?? [];
  const verdictOf = (tool: string): Verdict => ruleAt(old.rules, tool)?.otherwise ?? 'refuse';
  const reachedBy = (tool: string): DeviceKind[] =>
    kindsOf(tool).filter(
      (kind) => !hasPresetBound(old, tool) || boundOf(old, tool, 'domain').allowed?.includes(kind),
    );
  // The preset also selected what merely looked like an intent, and the admin's tools that read.
  const isMistake = (tool: string): boolean =>
    kindsOf(tool).includes('diagnostics') ||
    (kindsOf(tool).includes('intent_script') && hasPresetBound(old, tool));

  const names = [...homeTools.keys()];
  const tools = (old.tools ?? names).filter((tool) => !isMistake(tool));
  const devices = {
    allowed: DEVICE_KINDS.filter((kind) => tools.some((tool) => reachedBy(tool).includes(kind))),
    otherwise: VERDICTS.find((verdict) => switches.some((tool) => verdictOf(tool) === verdict)),
  } as Devices;

  // A bound that is narrower or stricter than the others stays a rule.
  const isCovered = (tool: string): boolean =>
    isSubset(reachedBy(tool), intersection(kindsOf(tool), devices.allowed)) &&
    (kindsOf(tool).length === 1 || verdictOf(tool) === devices.otherwise);
  const replaced = Object.keys(old.rules).filter(
    (tool) => hasPresetBound(old, tool) && (isCovered(tool) || isMistake(tool)),
  );
  // Where the owner has unticked nothing, the tools follow from the kinds, as in a new binding.
  const isWhole =
    intersection(devices.allowed, OPEN_ENDED).length === 0 &&
    names.every((tool) => tools.includes(tool) || isBarredBy(devices, kindsOf(tool)));
  return {
    ...old,
    tools: isWhole ? null : tools,
    rules: withoutBounds(old.rules, replaced, 'domain', ['allowed', 'default']),
    devices,
  };
}

/** A customised binding was a whole copy of its profile's, and one that was set aside now applies too. */
async function withProfiles(transaction: Transaction, bindings: StoredBinding[]): Promise<StoredBinding[]> {
  const pairs = await transaction.$queryRaw<
    { ownId: string; sharedId: string; owner: Owner; author: Owner }[]
  >`
    SELECT own.id AS "ownId", shared.id AS "sharedId",
      (SELECT ${OWNER} FROM nodes AS node WHERE node.id = nodes.id),
      (SELECT ${OWNER} FROM profiles WHERE profiles.id = nodes."profileId") AS author
    FROM bindings own JOIN nodes ON nodes.id = own."nodeId"
      JOIN bindings shared ON shared."profileId" = nodes."profileId" AND shared."serviceId" = own."serviceId"`;
  const byId = new Map(bindings.map((binding) => [binding.id, binding]));
  for (const { ownId, sharedId, owner, author } of pairs) {
    const [own, shared] = [byId.get(ownId), byId.get(sharedId)];
    if (!own || !shared) continue;
    const differences =
      own.isCustomised && withDifferences(shared, { ...NO_CHOICES, waivers: [] }, shared, own);
    const [reviewed, inProfile] = [own, shared].map(({ reviews }) => reviews?.map(({ tool }) => tool));
    const freed = difference(reviewed ?? [], inProfile ?? reviewed ?? []).map((tool) =>
      keyAt('reviews', tool),
    );
    byId.set(ownId, {
      ...own,
      ...(differences && {
        ...differences,
        reviews: own.reviews,
        waivers: areTrusted(owner, author) ? [...differences.waivers, ...freed] : [],
      }),
      // In 0.2, the switch of a binding that was set aside had no effect.
      isActive: own.isActive || !own.isCustomised,
      // The tools were named in the order of the profile's binding, and must keep those names.
      position: shared.position,
    });
  }
  return [...byId.values()];
}
