// Converts the bindings that 0.2 stored. It belongs to the migration `0012_safe_bindings`, and serves backups too.
import { isDeepStrictEqual } from 'node:util';
import { isSubset } from 'es-toolkit/array';
import { DEVICE_KINDS, type DeviceKind, isOpener, LIGHTS_AND_FANS } from '../../contracts/devices.js';
import { intentOf, kindsByTool } from '../../contracts/home-assistant.js';
import { type Bound, ruleAt } from '../../contracts/rules.js';
import { areTrusted } from '../../contracts/sharing.js';
import type { Transaction } from '../../platform/database/database.js';
import { sql } from '../../platform/database/sql.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import { fromParts, keyAt, partsOf } from '../state/choice-parts.js';
import { withDifferences } from '../state/differences.js';
import { type Catalog, type Choices, hasRestrictions, NO_CHOICES, type Owner } from '../state/records.js';
import { OWNER } from '../state/rows.js';
import { reviewedToolsOf, reviewsAfter } from '../toolset/review.js';
import { readBindings, type StoredBinding, updateBindings } from './binding-rows.js';
import { servingServices } from './new-bindings.js';

/** A custom intent or the admin's `call_action` can open the home as well. */
const NOT_OPENING = DEVICE_KINDS.filter(
  (kind) => !isOpener(kind) && !['intent_script', 'other'].includes(kind),
);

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

/** The rules that the presets "Lights and fans only" and "This room by default" made become `devices`. */
function withDevices(old: Choices, catalog: Catalog): Choices {
  const homeTools = kindsByTool(catalog);
  if (homeTools.size === 0) return { ...old, devices: LIGHTS_AND_FANS };
  const boundOf = (tool: string, parameter: string): Bound =>
    ruleAt(old.rules, tool)?.arguments?.[parameter] ?? {};
  const isBounded = (tool: string): boolean =>
    Boolean(boundOf(tool, 'domain').allowed && boundOf(tool, 'domain').default);
  const selected = catalog.tools.filter(({ name }) => old.tools?.includes(name) ?? true);
  const switches = selected
    .filter((tool) => intentOf(tool)?.name.startsWith('HassTurn'))
    .map(({ name }) => name);
  const parts = partsOf({ ...old, devices: null });
  const keyOf = (tool: string, ...path: string[]): string => keyAt('rules', tool, 'arguments', ...path);

  const { default: usual } = boundOf(switches[0] ?? '', 'area');
  const room = typeof usual === 'string' ? { room: usual } : undefined;
  for (const tool of Object.keys(old.rules))
    if (room && boundOf(tool, 'area').default === usual) parts.delete(keyOf(tool, 'area', 'default'));
  const rules = (): Choices['rules'] => fromParts(parts, [old]).rules;
  if (switches.length === 0 || !switches.every(isBounded))
    return { ...old, rules: rules(), devices: { allowed: NOT_OPENING, otherwise: 'approve', ...room } };

  // The preset also selected what merely looked like an intent, and the admin's tools that read.
  const kindsOf = (tool: string): readonly DeviceKind[] => homeTools.get(tool) ?? [];
  const isMistake = (tool: string): boolean =>
    kindsOf(tool).includes('diagnostics') || (kindsOf(tool).includes('intent_script') && isBounded(tool));
  const reached = (tool: string): DeviceKind[] =>
    kindsOf(tool).filter((kind) => !isBounded(tool) || boundOf(tool, 'domain').allowed?.includes(kind));
  const kept = selected.map(({ name }) => name).filter((tool) => !isMistake(tool));
  const allowed = DEVICE_KINDS.filter((kind) => kept.some((tool) => reached(tool).includes(kind)));
  const verdicts = switches.map((tool) => ruleAt(old.rules, tool)?.otherwise ?? 'refuse');
  const [otherwise = 'refuse'] = new Set(verdicts).size === 1 ? verdicts : [];

  // A bound that the owner has made narrower than the others stays a rule.
  for (const tool of Object.keys(old.rules).filter(isBounded)) {
    const isCovered = isSubset(
      reached(tool),
      kindsOf(tool).filter((kind) => allowed.includes(kind)),
    );
    if (!isCovered && !isMistake(tool)) continue;
    for (const field of ['allowed', 'default']) parts.delete(keyOf(tool, 'domain', field));
    if (isDeepStrictEqual(Object.keys(ruleAt(rules(), tool) ?? {}), ['otherwise']))
      parts.delete(keyAt('rules', tool, 'otherwise'));
  }
  const tools = old.tools?.filter((tool) => !isMistake(tool)) ?? null;
  return { ...old, tools, rules: rules(), devices: { allowed, otherwise, ...room } };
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
    byId.set(ownId, {
      ...own,
      ...(differences && {
        ...differences,
        isActive: own.isActive,
        reviews: own.reviews,
        waivers: areTrusted(owner, author) ? differences.waivers : [],
      }),
      // Its tools had their names from the profile's place.
      position: shared.position,
    });
  }
  return [...byId.values()];
}
