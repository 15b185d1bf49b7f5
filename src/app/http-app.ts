import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter, type NestExpressApplication } from '@nestjs/platform-express';
import { WsAdapter } from '@nestjs/platform-ws';
import cors from 'cors';
import type { NextFunction, Request, Response } from 'express';
import pTimeout from 'p-timeout';
import { phrase } from '../contracts/language.js';
import { appSandbox } from '../features/apps/app-sandbox.js';
import { Peers } from '../platform/cluster/peers.js';
import { invalidInput, Problem } from '../platform/errors/problem.js';
import { parseJsonBody } from '../platform/http/json-body.js';
import { limits } from '../platform/settings/limits.js';
import { Settings } from '../platform/settings/settings.js';
import { serveApiDocs } from './api-docs.js';
import { serveDashboard } from './dashboard.js';
import type { Listener } from './listen.js';

const CATCH_UP_MS = 15_000;

/** For the routes that take a node's key. With `*`, a browser lets a page read no answer to a request with a cookie. */
const allowOtherOrigins = cors({
  methods: 'GET, POST, DELETE',
  exposedHeaders: 'Mcp-Session-Id',
  maxAge: 600,
});

/** Lets Nest use a server that is already listening. */
class AdoptingAdapter extends ExpressAdapter {
  constructor(private readonly listener: Listener) {
    super();
  }

  override initHttpServer(): void {
    this.setHttpServer(this.listener.server);
  }

  override close(): Promise<void> {
    return this.listener.close();
  }
}

export async function createApp(module: DynamicModule, listener: Listener): Promise<NestExpressApplication> {
  const app = await NestFactory.create<NestExpressApplication>(module, new AdoptingAdapter(listener), {
    logger: false,
    bodyParser: false,
    abortOnError: false,
  });
  app.disable('x-powered-by');
  app.useWebSocketAdapter(new WsAdapter(app));
  const { appsOrigin, trustedProxies } = app.get(Settings);
  app.set('trust proxy', trustedProxies);
  app.use(setSafetyHeaders, refuseOddUrl, appSandbox(appsOrigin));
  app.use(['/openai', '/mcp', '/api/mcp-servers/:id/tools', '/api/mcp-servers/:id/call'], allowOtherOrigins);
  app.useBodyParser('text', { limit: limits.inputBytes, type: 'application/json' });
  app.useBodyParser('raw', { limit: limits.inputBytes, type: ({ url }) => /\/import(\?|$)/.test(url ?? '') });
  app.use(parseJsonBody);

  // So that a request sees what the one before it wrote, whichever replica that went to.
  const peers = app.get(Peers);
  app.use(['/api', '/mcp', '/openai'], (_: Request, __: Response, next: NextFunction) =>
    pTimeout(peers.catchUp(), {
      milliseconds: CATCH_UP_MS,
      fallback: () => Promise.reject(new Problem('database_away')),
    }).then(() => next(), next),
  );
  serveApiDocs(app);
  serveDashboard(app, appsOrigin);
  return app;
}

function setSafetyHeaders(_: Request, response: Response, next: NextFunction): void {
  response.set({
    'X-Content-Type-Options': 'nosniff',
    'X-Frame-Options': 'DENY',
    'Referrer-Policy': 'same-origin',
    'Cache-Control': 'no-store',
  });
  next();
}

function refuseOddUrl({ url, path }: Request, _: Response, next: NextFunction): void {
  if (url.includes('%00')) throw invalidInput(phrase('A URL cannot hold a NUL character.'));
  try {
    decodeURIComponent(path);
  } catch {
    throw new Problem('invalid_url');
  }
  next();
}
