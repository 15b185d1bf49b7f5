// The engine in the test's own process, on a database of its own and with services of a fake kind. It comes from
// `build/`, since Nest needs the metadata that only the compiler writes.
import { NestFactory } from '@nestjs/core';
import { LANGUAGES, loadLanguage } from '../../build/contracts/language.js';
import { bind } from '../../build/engine/bindings/new-bindings.js';
import { asEndpoint } from '../../build/engine/calls/caller.js';
import { Calls } from '../../build/engine/calls/calls.js';
import { EngineModule } from '../../build/engine/engine.module.js';
import { EventBus } from '../../build/engine/state/event-bus.js';
import { Registry } from '../../build/engine/state/registry.js';
import { reviseDefinition } from '../../build/engine/upstream/definition.js';
import { registerDriver } from '../../build/engine/upstream/driver.js';
import { Upstream } from '../../build/engine/upstream/upstream.js';
import { openStorage } from '../../build/platform/database/database.js';
import { log } from '../../build/platform/logging/log.js';
import { PlatformModule } from '../../build/platform/platform.module.js';
import { Settings } from '../../build/platform/settings/settings.js';
import { ANSWER_MS } from '../../src/contracts/rules.js';
import { afterTest, scratchFolder, unique, until } from './basics.js';
import { fakeDriver } from './fake-driver.js';
import { textOf } from './gateway.js';
import { newDatabase, PREFERS_SERVER } from './postgres.js';

const services = {};
registerDriver(fakeDriver(services));
log.level = 'silent';
await Promise.all(LANGUAGES.map(loadLanguage));

/** @param providers further classes that the test wants from `get`, such as a feature's repository */
export async function startEngine(providers = []) {
  const settings = new Settings({
    SWITCHBOARD_HOME: scratchFolder(),
    SWITCHBOARD_SECRET_KEY: 'k'.repeat(32),
    DATABASE_URL: PREFERS_SERVER ? await newDatabase() : undefined,
  });
  const storage = await openStorage(settings);
  const { database, sealer } = storage;
  const imports = [PlatformModule.with(settings, storage)];
  const app = await NestFactory.createApplicationContext(
    { module: EngineModule, imports, providers },
    { logger: false, abortOnError: false },
  );
  const get = (type) => app.get(type);
  get(Upstream).start();
  afterTest(async () => {
    await get(Upstream).stop();
    await app.close();
    await storage.close();
  });

  /** The definition of a service with these tools, sealed as it is stored. */
  function definitionWith(tools) {
    const fake = unique('fake');
    services[fake] = tools;
    return sealer.sealJson(reviseDefinition({ fake }));
  }

  /** A node that binds a service of its own with these tools. The options are its columns, and the binding's rules. */
  async function nodeWith(tools, { rules = {}, ...columns }: any = {}) {
    const [nodeId, serviceId] = [unique('node'), unique('service')];
    const owner = { ownerId: columns.ownerId };
    await database.change(async (transaction) => {
      const definition = definitionWith(tools);
      await transaction.service.create({
        data: { id: serviceId, name: serviceId, source: 'database', definition, ...owner },
      });
      await transaction.node.create({ data: { id: nodeId, name: nodeId, dialect: 'cloud', ...columns } });
    });
    await until(() => get(Registry).service(serviceId).syncedAt);
    await database.change((transaction) => bind(transaction, sealer, [{ nodeId }], [serviceId], { rules }));

    const records = [];
    get(EventBus).on('call', (record) => record.nodeId === nodeId && records.push(record));
    /** The caller is the node's endpoint, in all that `terms` do not state. */
    function call(name, args = {}, terms = {}, fields = {}) {
      const node = get(Registry).node(nodeId);
      const caller = { front: 'endpoint', ...asEndpoint(node), ...terms };
      return get(Calls).call({ node, caller, name, arguments: args, ...fields });
    }
    return {
      records,
      call,
      hear: async (name, args?, terms?) => textOf((await call(name, args, terms)).result),
      /** Makes the node's questions old enough for a person to have answered them. */
      pause: () =>
        database.confirmation.updateMany({
          where: { nodeId },
          data: { askedAt: new Date(Date.now() - 2 * ANSWER_MS) },
        }),
    };
  }

  return { get, database, definitionWith, nodeWith };
}

/** A tool that notes its runs. While it is held, each run waits in `waiting` until the test ends it. */
export function orderTool() {
  const order = { runs: [], waiting: [], isHeld: false };
  function run(args) {
    order.runs.push(args);
    return order.isHeld ? new Promise((resolve) => order.waiting.push(() => resolve('Ordered'))) : 'Ordered';
  }
  const inputSchema = { type: 'object', properties: { tea: { type: 'integer' } } };
  return Object.assign(order, { tool: { inputSchema, run } });
}
