import fc from 'fast-check';
import { VERDICTS } from '../../../src/contracts/rules.js';
import { unique } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK } from '../../support/people.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';

const TOOLS = ['order', 'list'];
const CATALOGS = [
  ['order', 'list'].map((name) => tool(name, { count: { type: 'integer' }, room: { type: 'string' } })),
  ['order', 'list'].map((name) => tool(name, { count: { type: 'integer' }, area: { type: 'string' } })),
  ['order', 'list'].map((name) => tool(name, { amount: { type: 'integer' }, room: { type: 'string' } })),
  ['buy', 'list'].map((name) => tool(name, { count: { type: 'integer' }, room: { type: 'string' } })),
];

const rule = fc.record(
  {
    access: fc.constantFrom('confirm', 'approve'),
    arguments: fc.constantFrom({ count: { max: 1 } }, { count: { min: 2 } }, { count: { allowed: [1, 3] } }),
    otherwise: fc.constantFrom('confirm', 'approve'),
  },
  { requiredKeys: [] },
);
const choices = fc.record(
  {
    tools: fc.subarray(TOOLS, { minLength: 1 }),
    rules: fc.dictionary(fc.constantFrom('*', ...TOOLS), rule, { noNullPrototype: true }),
    fixedArguments: fc.constant({ room: 'nursery' }),
  },
  { requiredKeys: [] },
);
const whichProfile = fc.constantFrom(0, 1);

let gateway, scripted, member, admin;
beforeAll(async () => {
  gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK);
  scripted = await ScriptedService.start();
  member = await addPerson(gateway, 'member', { maxNodes: null });
});

/** A node, a service, and two shared profiles, of which the second is another admin's. */
async function newWorld(start) {
  scripted.tools = CATALOGS[0];
  admin ??= await addPerson(gateway, 'admin');
  await gateway.api('PATCH', `/users/${admin.id}`, { role: 'admin' });
  const service = await gateway.addService({ url: scripted.url, isShared: true });
  const profiles = [];
  for (const [index, owner] of [gateway, admin].entries()) {
    const profile = await owner.api('POST', '/profiles', { name: unique('profile'), isShared: true });
    await owner.api('POST', `/profiles/${profile.id}/bindings`, {
      serviceId: service.id,
      ...start.profiles[index],
    });
    profiles.push(profile);
  }
  const address = `ws://127.0.0.1:9/?token=${unique('token')}`;
  const node = await gateway.api('POST', '/mcp-servers', {
    name: unique('node'),
    address,
    profileId: profiles[start.follows]?.id,
  });
  if (start.follows === null) await gateway.bind(node, service, start.own);
  return { service, profiles, node, address };
}

/** A step may be refused, as when its profile has gone. That must not loosen anything either. */
const send = (method, path, body?) => gateway.request(method, `/api${path}`, body);
const bindingIdAt = async (holder) => (await send('GET', `${holder}/bindings`)).body.items?.[0]?.id;

const STEPS = {
  bind: ({ node, service }, given) =>
    send('POST', `/mcp-servers/${node.id}/bindings`, { serviceId: service.id, ...given }),
  bindInBulk: ({ node, service }) =>
    send('POST', '/mcp-servers/bulk', { action: 'bind', ids: [node.id], serviceId: service.id }),
  bindInProfile: ({ profiles, service }, [index, given]) =>
    send('POST', `/profiles/${profiles[index].id}/bindings`, { serviceId: service.id, ...given }),
  importConfig: ({ service, address }) =>
    send('POST', '/mcp-services/import?overwrite=true', {
      text: JSON.stringify({ mcpEndpoint: address, mcpServers: { [service.name]: { url: scripted.url } } }),
    }),
  importNodes: ({ node, address, profiles }, index) =>
    send('POST', '/mcp-servers/import', {
      text: `name,address,profile\n${node.name},${address},${profiles[index].name}`,
    }),
  move: ({ node, profiles }, index) =>
    send('PATCH', `/mcp-servers/${node.id}`, { profileId: profiles[index]?.id ?? null }),
  moveInBulk: ({ node, profiles }, index) =>
    send('POST', '/mcp-servers/bulk', {
      action: 'set-profile',
      ids: [node.id],
      profileId: profiles[index].id,
    }),
  makeProfile: ({ node }) => send('POST', '/profiles', { name: unique('made'), fromNodeId: node.id }),
  customise: async ({ node }) =>
    send(
      'POST',
      `/mcp-servers/${node.id}/bindings/${await bindingIdAt(`/mcp-servers/${node.id}`)}/customise`,
    ),
  handOver: ({ node }, toMember) =>
    send('PATCH', `/mcp-servers/${node.id}`, { ownerId: toMember ? member.id : 'admin' }),
  unshare: ({ profiles }, index) => send('PATCH', `/profiles/${profiles[index].id}`, { isShared: false }),
  demote: () => admin && send('PATCH', `/users/${admin.id}`, { role: 'member' }),
  deleteOwner: () => admin && send('DELETE', `/users/${admin.id}`).then(() => (admin = undefined)),
  deleteProfile: ({ profiles }, index) => send('DELETE', `/profiles/${profiles[index].id}?nodeCount=1`),
  dropFromProfile: async ({ profiles }, index) =>
    send(
      'DELETE',
      `/profiles/${profiles[index].id}/bindings/${await bindingIdAt(`/profiles/${profiles[index].id}`)}`,
    ),
  changeCatalog({ service }, index) {
    scripted.tools = CATALOGS[index];
    return send('POST', `/mcp-services/${service.id}/sync`);
  },
};

const named = (name, parameter: any = fc.constant(null), weight = 1) => ({
  arbitrary: fc.tuple(fc.constant(name), parameter),
  weight,
});
const step = fc.oneof(
  named('bind', choices),
  named('bindInBulk'),
  named('bindInProfile', fc.tuple(whichProfile, choices)),
  named('importConfig'),
  named('importNodes', whichProfile, 2),
  named('move', fc.constantFrom(0, 1, null), 5),
  named('moveInBulk', whichProfile, 2),
  named('makeProfile'),
  named('customise', undefined, 2),
  named('handOver', fc.boolean(), 2),
  named('unshare', whichProfile),
  named('demote'),
  named('deleteOwner'),
  named('deleteProfile', whichProfile),
  named('dropFromProfile', whichProfile, 2),
  named('changeCatalog', fc.nat(CATALOGS.length - 1), 3),
);

/**
 * For each tool that the node has, under whichever name the service gives it now: how strict its verdict is for each
 * count, and whether its room is fixed.
 */
async function strictnessOf({ node }) {
  const { origins } = await gateway.api('GET', `/mcp-servers/${node.id}/tools`);
  const found = {};
  for (const { name, leftOut } of origins) {
    // A tool that is withheld is still the node's, and must not come back looser.
    if (leftOut === 'not_selected') continue;
    const parameters = Object.keys(scripted.tools.find((each) => each.name === name).inputSchema.properties);
    for (const count of [1, 2, 3]) {
      const args = { [parameters[0]]: count, [parameters[1]]: 'garage' };
      const ruling = await gateway.api('POST', `/mcp-servers/${node.id}/check`, { name, arguments: args });
      const subject = name === 'buy' ? 'order' : name;
      found[`${subject} ${count}`] = { isOffered: !leftOut, value: VERDICTS.indexOf(ruling.verdict) };
      found[`${subject} room`] = {
        isOffered: !leftOut,
        value: Number(ruling.arguments?.[parameters[1]] !== 'garage'),
      };
    }
  }
  return found;
}

test('no sequence of binds, imports, moves, hand-overs, deletions and catalog changes loosens a tool that a node has', async () => {
  const start = fc.record({
    own: choices,
    profiles: fc.tuple(choices, choices),
    follows: fc.constantFrom(0, 1, null, null),
  });
  let compared = 0;
  await fc.assert(
    fc.asyncProperty(start, fc.array(step, { minLength: 4, maxLength: 8 }), async (begun, steps: any[]) => {
      const world = await newWorld(begun);
      let floor = {};
      for (const [name, parameter] of [[], ...steps]) {
        const response = await STEPS[name]?.(world, parameter);
        expect(response?.status ?? 200).toBeLessThan(500);
        const now = Object.entries<any>(await strictnessOf(world));
        for (const [key, { value }] of now.filter(([each]) => each in floor)) {
          expect({ after: name, key, isLooser: value < floor[key] }).toEqual({
            after: name,
            key,
            isLooser: false,
          });
          if (floor[key] > 0) compared++;
        }
        floor = Object.fromEntries(
          now.flatMap(([key, { isOffered, value }]) =>
            isOffered ? [[key, value]] : key in floor ? [[key, floor[key]]] : [],
          ),
        );
      }
      await gateway.api('DELETE', `/mcp-servers/${world.node.id}`);
      await gateway.api('DELETE', `/mcp-services/${world.service.id}`);
    }),
    { numRuns: 60, endOnFailure: true },
  );
  expect(compared).toBeGreaterThan(500);
}, 300_000);
