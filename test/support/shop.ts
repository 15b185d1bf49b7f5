import { setTimeout as sleep } from 'node:timers/promises';
import { ANSWER_MS } from '../../src/contracts/rules.js';
import { say, ScriptedService, tool } from './scripted-service.js';

export const ticketIn = (text) => /ticket (\w+)$/.exec(text)?.[1];

/** The pause after which a confirmation counts. Trying in a loop would start it again each time. */
export const timeToAnswer = () => sleep(ANSWER_MS + 100);

export async function startShop() {
  const shop = await ScriptedService.start([
    tool(
      'place_order',
      {
        item: { type: 'string' },
        quantity: { type: 'integer' },
        shop: { type: 'integer' },
        coupon: { type: 'string' },
      },
      { required: ['item'] },
    ),
    { ...tool('list_orders'), annotations: { readOnlyHint: true } },
    { ...tool('cancel_order', { id: { type: 'integer' } }), annotations: { destructiveHint: true } },
  ]);
  shop.onCall = ({ name, arguments: args }) =>
    say(name === 'place_order' ? `Ordered ${args.quantity ?? 1} ${args.item}` : 'Done');
  return shop;
}

/** A node that binds a shop of its own under these rules. With an endpoint, it is connected to an agent of that. */
export async function nodeWithShop(gateway, rules, { endpoint, ...fields }: any = {}) {
  const shop = await startShop();
  const service = await gateway.addService({ url: shop.url });
  const agent = endpoint?.agent(`token-${service.name}`);
  const node = await gateway.api('POST', '/mcp-servers', {
    name: `for ${service.name}`,
    address: agent?.address,
    ...fields,
  });
  const binding = await gateway.bind(node, service, { rules });
  if (agent) await gateway.api('POST', `/mcp-servers/${node.id}/enable`).then(() => agent.listed());
  const path = `/mcp-servers/${node.id}/bindings/${binding.id}`;
  return {
    shop,
    service,
    node,
    binding,
    agent,
    edit: (body) => gateway.request('PATCH', `/api${path}`, body),
    hear: async (name, args?, through = gateway) => (await through.call(node, name, args)).content[0].text,
    approvals: async () => (await gateway.api('GET', `/approvals?nodeId=${node.id}`)).items,
  };
}
