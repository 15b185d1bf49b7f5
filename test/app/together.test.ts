import { join } from 'node:path';
import { SHARDS } from '../../src/platform/cluster/shards.js';
import { eventually, scratchFolder, until } from '../support/basics.js';
import { Gateway, namesOf, startEndpoint, switchboard } from '../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf, withHeaders, withKey } from '../support/people.js';
import { newDatabase, query } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';
import { ticketIn } from '../support/shop.js';
import { request, startWebApi } from '../support/web-api.js';

const REQUESTS = [
  ...Array.from({ length: 150 }, (_, n) =>
    request(`report_${n}`, `/reports/${n}`, {
      description: `Reads report ${n}. ${'It is long. '.repeat(30)}`,
    }),
  ),
  request('order', '/orders/{{arg.room}}', {
    description: 'Orders groceries',
    method: 'POST',
    body: { quantity: '{{arg.quantity}}' },
    parameters: { properties: { quantity: { type: 'integer' } } },
  }),
];
const RULES = {
  order: {
    arguments: { quantity: { max: 3 }, room: { value: '{{var.room}}' } },
    otherwise: 'approve',
    limit: { calls: 3, per: 'hour' },
  },
};

describeWith('postgresql')(
  "a rule on a web tool behind the search, in a shared profile, on a member's node",
  () => {
    test('holds across two replicas, a restart and a backup', async () => {
      const [shop, endpoint] = await Promise.all([
        startWebApi({ '/orders/hall': { isOrdered: true } }),
        startEndpoint(),
      ]);
      const env = {
        ...MEMBERS_REACH_LOOPBACK,
        DATABASE_URL: await newDatabase(),
        SWITCHBOARD_SECRET_KEY: 'the key that both replicas have in common',
        SWITCHBOARD_BACKUP_PASSPHRASE: 'a long enough passphrase',
      };
      const [first, second] = await Promise.all([Gateway.start(env), Gateway.start(env)]);
      // Until the shards are even, a node's socket may move to the other replica in the middle of a call.
      await eventually(async () =>
        expect(
          await query(
            env.DATABASE_URL,
            'SELECT count(*)::int AS held FROM shards GROUP BY "replicaId" HAVING "replicaId" IS NOT NULL',
          ),
        ).toEqual(Array(2).fill({ held: SHARDS.length / 2 })),
      );
      const service = await first.api('POST', '/mcp-services', {
        name: 'Shop',
        transport: 'web',
        url: shop.url,
        headers: { 'X-Key': '{{credential.key}}' },
        requests: REQUESTS,
      });
      const sample = await first.addNode({}, [service]);
      await first.api('PUT', `/mcp-servers/${sample.id}/credentials/${service.id}`, {
        values: { key: 'the-vendors' },
      });
      await first.serviceWhere(service.id, ({ toolCount }) => toolCount);
      const profile = await first.api('POST', '/profiles', { name: 'Toys', isShared: true });
      await first.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: service.id, rules: RULES });

      const member = await addPerson(first);
      const { headers } = await withKey(member);
      const agent = endpoint.agent('bear');
      const node = await member.api('POST', '/mcp-servers', {
        name: 'Bear',
        address: agent.address,
        listing: 'fit',
        profileId: profile.id,
        variables: { room: 'hall' },
      });
      const path = `/mcp-servers/${node.id}`;
      await member.api('PUT', `${path}/credentials/${service.id}`, { values: { key: 'their-own-key' } });
      await member.api('POST', `${path}/enable`);

      const speak = async (name, args) => (await agent.listed(), agent.hear(name, args));
      const order = (quantity) =>
        speak('use_tool', { name: 'order', arguments: { quantity, room: 'vault' } });
      const orderThrough = async (gateway, quantity) =>
        (
          await withHeaders(gateway, headers).call(node, 'use_tool', {
            name: 'order',
            arguments: { quantity },
          })
        ).content[0].text;
      const orders = () => shop.received.map(({ url, headers: sent, body }) => [url, sent['x-key'], body]);
      const ordered = (...quantities) =>
        quantities.map((quantity) => ['/orders/hall', 'their-own-key', JSON.stringify({ quantity })]);

      await eventually(() => expect(namesOf(agent.tools) ?? []).toContain('use_tool'));
      expect(namesOf(agent.tools)).not.toContain('order');
      expect(await speak('find_tools', { query: 'order groceries' })).toContain('"name":"order"');
      expect(await order(1)).toBe('{"isOrdered":true}');
      const ticket = ticketIn(await order(50));
      const [approval] = (await first.api('GET', '/approvals')).items;
      expect(await outcomeOf(member, 'POST', `/approvals/${approval.id}/approve`)).toBe('approval_not_found');
      expect(await outcomeOf(member, 'POST', `${path}/bindings`, { serviceId: service.id })).toBe(
        'service_not_found',
      );
      expect(orders()).toEqual(ordered(1));

      await Promise.all([first.stop(), second.stop()]);
      await Promise.all([first.launch(), second.launch()]);
      await second.api('POST', `/approvals/${approval.id}/approve`);
      await eventually(async () =>
        expect(await speak('continue_call', { ticket })).toBe('{"isOrdered":true}'),
      );
      const race = await Promise.all([orderThrough(first, 2), orderThrough(second, 2)]);
      expect(race.filter((reply) => /3 .*hour/.test(reply))).toHaveLength(1);
      expect(orders()).toEqual(ordered(1, 50, 2));
      await until(async () => (await member.api('GET', '/calls?tool=order&outcome=ok')).total === 3);

      const backup = join(scratchFolder(), 'backup.json');
      expect((await switchboard(['backup', backup], first.env).finished()).code).toBe(0);
      await Promise.all([first.stop(), second.stop()]);
      const { SWITCHBOARD_BACKUP_PASSPHRASE } = env;
      const embedded = {
        ...MEMBERS_REACH_LOOPBACK,
        SWITCHBOARD_BACKUP_PASSPHRASE,
        SWITCHBOARD_HOME: scratchFolder(),
      };
      expect((await switchboard(['restore', backup], embedded).finished()).code).toBe(0);
      const restored = await Gateway.start(embedded);
      expect(ticketIn(await order(50))).toBeDefined();
      expect(await orderThrough(restored, 3)).toBe('{"isOrdered":true}');
      expect([orders(), agent.faults]).toEqual([ordered(1, 50, 2, 3), []]);
    });
  },
);
