import 'reflect-metadata';
import { access, constants } from 'node:fs/promises';
import type { INestApplicationContext } from '@nestjs/common';
import type { Demo } from '../api/demo/demo.js';
import { Router } from '../calls/router.js';
import { ConfigFiles } from '../config-files/config-files.js';
import { openStorage } from '../database/database.js';
import { lockHome, unwritableHome } from '../database/home-lock.js';
import { log } from '../reporting/log.js';
import { codeOf } from '../reporting/problem.js';
import { McpSessionManager } from '../sessions/mcp-session-manager.js';
import type { Settings } from '../settings/settings.js';
import { Ownership } from '../store/replicas/ownership.js';
import { Snapshots } from '../store/snapshots.js';
import { Upstream } from '../upstream/upstream.js';
import { GatewayModule } from './gateway.module.js';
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
  // With a server we can do without the home, but the programs that we run may not.
  await access(settings.home, constants.W_OK).catch(
    (error) => codeOf(error) === 'ENOENT' || log.warn(unwritableHome(settings.home, error).message),
  );

  const app = await createApp(GatewayModule.with(settings, storage, demo), listener);
  await app.init();
  if (lock) lock.onKnock = () => app.get(Snapshots).flush();
  await app.get(ConfigFiles).start();
  app.get(Upstream).start();
  await app.get(Ownership).start(app.get(McpSessionManager));
  listener.serve(app.getHttpAdapter().getInstance());

  return {
    url: settings.publicUrl ?? listener.url,
    app,
    async stop() {
      await Promise.all([app.get(Ownership).stop(), app.get(Router).inFlight.drained()]);
      await app.close();
      await app.get(Upstream).stop();
      await storage.close();
      lock?.release();
    },
  };
}
