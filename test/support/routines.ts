import { until } from './basics.js';
import { say } from './scripted-service.js';
import { nodeWithShop } from './shop.js';

export const order = (item, more = {}) => ({ tool: 'place_order', arguments: { item }, ...more });
export const LIST = { tool: 'list_orders' };

/** A node with a shop and the routine `evening`, whose steps are at that shop unless they name another service. */
export async function nodeWithRoutine(gateway, steps, { rules = {}, parameters, own, ...fields }: any = {}) {
  const made = await nodeWithShop(gateway, rules, fields);
  const { shop, service, node } = made;
  const { onCall } = shop;
  shop.onCall = (call) =>
    call.arguments.item === 'nothing' ? { ...say('Sold out'), isError: true } : onCall(call);
  const routinesOf = (given) => [
    {
      name: 'evening',
      description: 'Good evening',
      parameters,
      steps: given.map((step) => (step.waitSeconds ? step : { serviceId: service.id, ...step })),
    },
  ];
  const routines = await gateway.addService({ routines: routinesOf(steps) });
  const ownBinding = await gateway.bind(node, routines, own && { rules: { evening: own } });
  const ofNode = async (path) => (await gateway.api('GET', `/${path}?nodeId=${node.id}`)).items;
  return {
    ...made,
    routines,
    ownBinding,
    ofNode,
    run: (args?) => made.hear('evening', args),
    /** What has reached the shop, as the item of each order or else the tool. */
    ran: () => shop.runs.map(({ name, arguments: args }) => args.item ?? name),
    save: (given) =>
      gateway.request('PATCH', `/api/mcp-services/${routines.id}`, { routines: routinesOf(given) }),
    pending: () => until(async () => (await ofNode('approvals')).find(({ status }) => status === 'pending')),
  };
}
