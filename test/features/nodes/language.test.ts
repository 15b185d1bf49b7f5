import { translator } from '../../../src/contracts/language.js';
import { eventually, until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { startWebhook } from '../../support/webhook.js';

const [en, vi] = [translator('en'), translator('vi')];

test("a node's language overrides its owner's, for its tools, its replies and its reminders, and for no other node", async () => {
  const [gateway, endpoint, phone] = await Promise.all([Gateway.start(), startEndpoint(), startWebhook()]);
  const channel = await gateway.api('POST', '/channels', { name: 'Phone', kind: 'json', url: phone.url });
  const services = [await gateway.addService({ everyday: 'reminders' })];
  const channelIds = [channel.id];
  const kitchen = await gateway.connect(endpoint, services, { channelIds });
  const grandma = await gateway.connect(endpoint, services, { channelIds, language: 'vi' });
  expect([kitchen.node.language, grandma.node.language]).toEqual([null, 'vi']);
  const descriptionFor = ({ agent }) => agent.tools?.find(({ name }) => name === 'set_reminder').description;
  const english = descriptionFor(kitchen);
  expect(descriptionFor(grandma)).toMatch(/lời nhắc/i);

  const at = () => new Date(Date.now() + 2000).toISOString();
  expect(await grandma.agent.hear('set_reminder', { text: 'Thuốc', at: at() })).toMatch(/lời nhắc/i);
  expect(await kitchen.agent.hear('set_reminder', { text: 'Tea', at: at() })).toMatch(/^Reminder/);
  await until(() => phone.received.length === 2);
  expect(new Set(phone.received.map(({ body }) => body.text))).toEqual(
    new Set([vi('Reminder: {text}', { text: 'Thuốc' }), en('Reminder: {text}', { text: 'Tea' })]),
  );

  await gateway.restart();
  expect((await gateway.node(grandma.node.id)).language).toBe('vi');
  await gateway.api('PATCH', `/mcp-servers/${grandma.node.id}`, { language: null });
  await eventually(() => expect(descriptionFor(grandma)).toBe(english));
});

test('a language that we do not have is refused', async () => {
  const gateway = await Gateway.start();
  const { status, body } = await gateway.request('POST', '/api/mcp-servers', {
    name: 'Hall',
    language: 'fr',
  });
  expect([status, body.field]).toEqual([400, 'language']);
});

test("a reminder from the dashboard is read in its node's language, also at an edit", async () => {
  const gateway = await Gateway.start();
  const { id: nodeId } = await gateway.addNode({ language: 'vi' });
  const { id, at } = await gateway.api('POST', '/reminders', { nodeId, text: 'Thuốc', at: '7 giờ tối mai' });
  const edited = await gateway.api('PATCH', `/reminders/${id}`, { at: '8 giờ sáng mai' });
  expect([at.slice(11, 16), edited.at.slice(11, 16)]).toEqual(['19:00', '08:00']);
});
