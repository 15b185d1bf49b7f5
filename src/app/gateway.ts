import { access, constants } from 'node:fs/promises';
import type { INestApplicationContext } from '@nestjs/common';
import { InFlight } from '../engine/calls/in-flight.js';
import { Questions } from '../engine/calls/questions/questions.js';
import { EventBus } from '../engine/state/event-bus.js';
import { OwnAddress } from '../engine/state/own-address.js';
import { PreferenceStore } from '../engine/state/preference-store.js';
import { upgradeData } from '../engine/upgrade.js';
import { Bridges } from '../engine/upstream/bridges/bridges.js';
import { Upstream } from '../engine/upstream/upstream.js';
import { AutomaticBackupWriter } from '../features/backup/automatic-backup-writer.js';
import { Outbox } from '../features/channels/outbox.js';
import { ConfigLoader } from '../features/config-files/config-loader.js';
import { Scheduler } from '../features/everyday/reminders/scheduler.js';
import { BridgeServer } from '../fronts/bridges/bridge-server.js';
import { McpSessionManager } from '../fronts/sessions/mcp-session-manager.js';
import { Ownership } from '../platform/cluster/ownership.js';
import { openStorage } from '../platform/database/database.js';
import { lockHome, unwritableHome } from '../platform/database/home-lock.js';
import { codeOf } from '../platform/errors/problem.js';
import { log } from '../platform/logging/log.js';
import type { Settings } from '../platform/settings/settings.js';
import { AppModule } from './app.module.js';
import type { Demo } from './demo.js';
import { createApp } from './http-app.js';
import { homeNetworkSwitch } from './home-network-switch.js';
import { listen, type Listener } from './listen.js';

export interface Gateway {
  /** The base of printed links. */
  url: string;
  app: INestApplicationContext;
  stop(): Promise<void>;
}

/** Starts the parts from the bottom up. Whatever can refuse to start does so before anything is written. */
export async function startGateway(settings: Settings, demo?: Demo): Promise<Gateway> {
  log.level = settings.logLevel;
  const lock = settings.databaseUrl ? undefined : await lockHome(settings.home);
  const listener = await listen(settings);
  const storage = await openStorage(settings);
  await upgradeData(storage);
  // With a server we can do without the home, but the programs that we run may not.
  await access(settings.home, constants.W_OK).catch(
    (error) => codeOf(error) === 'ENOENT' || log.warn(unwritableHome(settings.home, error).message),
  );

  const app = await createApp(AppModule.with(settings, storage, demo), listener);
  await app.init();
  if (lock) lock.onBackupRequest = () => app.get(AutomaticBackupWriter).writeNow();
  await app.get(ConfigLoader).start();
  app.get(Upstream).start();
  await app.get(Ownership).start(app.get(McpSessionManager));
  app.get(Bridges).start();
  app.get(Outbox).start();
  app.get(Scheduler).start();
  if (!settings.isHostFixed) await followSwitch(app, listener);
  listener.serve(app.getHttpAdapter().getInstance());
  app.get(BridgeServer).serve(listener.server);

  return {
    // A stored address is not printed, since the admin needs the real one to correct it.
    url: settings.publicUrl ?? ((settings.isHostFixed && app.get(OwnAddress).homeUrls[0]) || listener.url),
    app,
    async stop() {
      app.get(Scheduler).stop();
      app.get(Questions).cancelAll();
      // The other replicas take over the outbox as soon as this one has said that it leaves.
      await app.get(Outbox).stop();
      await Promise.all([app.get(Ownership).stop(), app.get(InFlight).drained()]);
      await app.close();
      await app.get(Upstream).stop();
      await storage.close();
      lock?.release();
    },
  };
}

function followSwitch(app: INestApplicationContext, { server }: Listener): Promise<void> {
  const setOpen = homeNetworkSwitch(server);
  const follow = (): Promise<void> => setOpen(app.get(PreferenceStore).current.isOpenToHomeNetwork);
  app.get(EventBus).on('preferences', follow);
  return follow();
}
