import { access, constants } from 'node:fs/promises';
import type { INestApplicationContext } from '@nestjs/common';
import { InFlight } from '../engine/calls/in-flight.js';
import { upgradeData } from '../engine/upgrade.js';
import { Upstream } from '../engine/upstream/upstream.js';
import { AutomaticBackupWriter } from '../features/backup/automatic-backup-writer.js';
import { ConfigLoader } from '../features/config-files/config-loader.js';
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
import { listen } from './listen.js';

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
  listener.serve(app.getHttpAdapter().getInstance());

  return {
    url: settings.publicUrl ?? listener.url,
    app,
    async stop() {
      await Promise.all([app.get(Ownership).stop(), app.get(InFlight).drained()]);
      await app.close();
      await app.get(Upstream).stop();
      await storage.close();
      lock?.release();
    },
  };
}
