// Visibility, overriding, status and effective bindings are each written twice: in SQL for lists, and for the mirror.
import fc from 'fast-check';
import { EventBus } from '../../../build/engine/state/event-bus.js';
import { Registry } from '../../../build/engine/state/registry.js';
import { isVisible } from '../../../build/engine/state/sharing.js';
import { NEVER_DIALLED, statusOf } from '../../../build/engine/state/status-store.js';
import { Upstream } from '../../../build/engine/upstream/upstream.js';
import { NodesRepository } from '../../../build/features/nodes/nodes.repository.js';
import { ProfilesRepository } from '../../../build/features/profiles/profiles.repository.js';
import { ServicesRepository } from '../../../build/features/services/services.repository.js';
import { canSeeNode } from '../../../build/platform/http/principal.js';
import { Sealer } from '../../../build/platform/secrets/sealer.js';
import { startEngine } from '../../support/engine.js';

const USERS = { admin: 'admin', second: 'admin', ann: 'member', bob: 'member', viewer: 'viewer' };
const PRINCIPALS: any[] = [
  ...Object.entries(USERS).map(([userId, role]) => ({ userId, role })),
  { userId: 'viewer', role: 'viewer', isConfined: true },
];
const ALL = { q: '', limit: 100, offset: 0 };

const ownerId = fc.constantFrom('admin', 'second', 'ann', 'bob');
const mostly = fc.constantFrom(true, true, true, false);
const bound = fc.uniqueArray(fc.nat(5), { maxLength: 3 });
const worlds = fc.record({
  services: fc.uniqueArray(
    fc.record({
      name: fc.constantFrom('a', 'b'),
      source: fc.constantFrom('system', 'database'),
      ownerId,
      isShared: fc.boolean(),
      isEnabled: mostly,
      isPresent: mostly,
    }),
    {
      maxLength: 6,
      size: 'max',
      selector: ({ name, source, ownerId: id }) => [name, source === 'system' || id].join(),
    },
  ),
  profiles: fc.array(fc.record({ ownerId, isShared: fc.boolean(), bound }), { minLength: 2, maxLength: 2 }),
  nodes: fc.array(
    fc.record({
      ownerId,
      isEnabled: mostly,
      isConnected: fc.option(fc.boolean()),
      profile: fc.option(fc.nat(1)),
      bound,
    }),
    { maxLength: 6, size: 'max' },
  ),
});

/** Replaces all that the last world left, in one change. */
async function write({ database, definitionWith }, { services, profiles, nodes }) {
  await database.change(async (transaction) => {
    async function bind(binder, indexes) {
      for (const index of indexes.filter((each) => services[each]))
        await transaction.binding.create({ data: { ...binder, serviceId: `s${index}` } });
    }
    for (const model of ['node', 'profile', 'service']) await transaction[model].deleteMany();
    for (const [index, { isPresent, ...service }] of services.entries()) {
      const owner = service.source === 'system' ? 'admin' : service.ownerId;
      const data = {
        ...service,
        id: `s${index}`,
        ownerId: owner,
        missingSince: isPresent ? null : new Date(),
      };
      await transaction.service.create({ data: { ...data, definition: definitionWith({}) } });
    }
    for (const [index, { bound: indexes, ...profile }] of profiles.entries()) {
      const profileId = `p${index}`;
      await transaction.profile.create({ data: { ...profile, id: profileId, name: profileId } });
      await bind({ profileId }, indexes);
    }
    for (const [index, { bound: indexes, profile, isConnected, ...node }] of nodes.entries()) {
      const id = `n${index}`;
      const profileId = profile === null ? null : `p${profile}`;
      await transaction.node.create({ data: { ...node, id, name: id, profileId } });
      await bind({ nodeId: id }, indexes);
      if (isConnected !== null)
        await transaction.nodeStatus.create({
          data: { ...NEVER_DIALLED, lastError: undefined, nodeId: id, isConnected },
        });
    }
  });
}

const idsOf = (things) => [...things].map(({ id }) => id);

test('the queries and the mirror agree, and the mirror follows every change', async () => {
  const engine = await startEngine([NodesRepository, ProfilesRepository, ServicesRepository]);
  const { get, database } = engine;
  // The sync of a service locks its row before its bindings, and could deadlock with the deletion of the last world.
  await get(Upstream).stop();
  const registry = get(Registry);
  const users = Object.entries(USERS).map(([id, role]) => ({ id, role, name: id, foldedName: id }));
  await database.change(({ user }) => user.createMany({ data: users, skipDuplicates: true }));

  const servedBy = ({ id }) =>
    [...registry.services.keys()].filter((each) => [each, registry.servingId(each)].includes(id));
  const binds = (node, service) => registry.nodesBoundTo(servedBy(service)).includes(node);

  async function expectAgreement(principal, world) {
    const nodes = [...registry.nodes.values()].filter((node) => canSeeNode(principal, node));
    const visible = (mirror) => [...mirror.values()].filter((thing) => isVisible(principal, thing));
    expect(idsOf((await get(ProfilesRepository).list(principal, ALL)).items)).toEqual(
      idsOf(visible(registry.profiles)),
    );

    const { items: services } = await get(ServicesRepository).list(principal, ALL);
    expect(services.map(({ id, nodes: users }) => [id, idsOf(users)])).toEqual(
      visible(registry.services).map((service) => [
        service.id,
        idsOf(nodes.filter((node) => binds(node, service))),
      ]),
    );

    for (const status of ['connected', 'disconnected', 'disabled']) {
      const { items } = await get(NodesRepository).list(principal, { ...ALL, status });
      const expected = nodes.filter((node) => statusOf(node, world.nodes[node.id.slice(1)]) === status);
      expect(items.map(({ node }) => node.id)).toEqual(idsOf(expected));
    }
  }

  await fc.assert(
    fc.asyncProperty(worlds, async (world) => {
      await write(engine, world);
      for (const principal of PRINCIPALS) await expectAgreement(principal, world);

      const fresh = new Registry(database, get(Sealer), new EventBus(), { on() {} } as any);
      await fresh.onModuleInit();
      for (const table of ['nodes', 'profiles']) expect([...registry[table]]).toEqual([...fresh[table]]);
      expect(idsOf(registry.services.values())).toEqual(idsOf(fresh.services.values()));
    }),
    { numRuns: 40 },
  );
});
