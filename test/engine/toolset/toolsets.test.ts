import '../../../src/app/drivers.js';
import { translator } from '../../../src/contracts/language.js';
import { EventBus } from '../../../src/engine/state/event-bus.js';
import { NO_CHOICES } from '../../../src/engine/state/records.js';
import { Toolsets } from '../../../src/engine/toolset/toolsets.js';
import { tool } from '../../support/scripted-service.js';

const owner = { id: 'admin', role: 'admin' };
const preferences: any = { current: {}, ofNode: () => ({ language: 'en', t: translator('en') }) };

test('nodes that differ only in their fixed values share one toolset, compiled once for each change', () => {
  const serviceWith = (names) => ({
    id: 'home',
    name: 'home',
    isEnabled: true,
    owner,
    definition: { transport: 'auto' },
    catalog: { tools: names.map((name) => tool(name)) },
    catalogHash: names.join(),
  });
  let service = serviceWith(['dim']);
  const bus = new EventBus();
  const registry: any = {
    servedBindings: ({ bindings }) => bindings.map((binding) => ({ binding, service })),
  };
  const toolsets = new Toolsets(registry, preferences, bus, []);
  const nodes = Array.from({ length: 10_000 }, (_, n): any => ({
    owner,
    keptNames: [],
    bindings: [{ ...NO_CHOICES, id: n, fixedArguments: { room: n } }],
  }));
  const distinct = () =>
    [...new Set(nodes.map((node) => toolsets.of(node)))].map(({ routes }) => [...routes.keys()]);

  expect(distinct()).toEqual([['dim']]);
  service = serviceWith(['dim', 'time']);
  bus.emit('services', ['home']);
  expect(distinct()).toEqual([['dim', 'time']]);
});

test("a thousand selections outlast another service's event and a change of health, and share their entries", () => {
  const tools = Array.from({ length: 10 }, (_, n) => tool(`t${n}`));
  let service: any = {
    id: 'home',
    name: 'home',
    isEnabled: true,
    owner,
    definition: { transport: 'auto' },
    catalog: { tools },
    catalogHash: 'a',
  };
  const bus = new EventBus();
  const registry: any = {
    servedBindings: ({ bindings }) => bindings.map((binding) => ({ binding, service })),
  };
  const toolsets = new Toolsets(registry, preferences, bus, []);
  const nodes = Array.from({ length: 1000 }, (_, n): any => {
    const selected = tools.filter((__, bit) => n & (1 << bit)).map(({ name }) => name);
    return {
      owner,
      keptNames: [],
      bindings: [{ ...NO_CHOICES, tools: selected }],
    };
  });
  const before = nodes.map((node) => toolsets.of(node));
  expect([new Set(before).size, new Set(before.flatMap(({ entries }) => entries)).size]).toEqual([1000, 20]);

  bus.emit('services', ['other']);
  service = { ...service, health: { state: 'down' } };
  bus.emit('services', ['home']);
  expect(nodes.filter((node, n) => toolsets.of(node) !== before[n])).toEqual([]);
});
