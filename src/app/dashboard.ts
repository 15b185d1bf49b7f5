import { extname } from 'node:path';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import { SCREENS } from '../contracts/screens.js';
import { packagePath } from '../platform/settings/product.js';

const root = packagePath('apps/dashboard/dist');
const SCREEN_PATHS = SCREENS.map(({ path }) => path.replace('/*', '{/*rest}'));

// Mantine sets styles inline. Scripts come from us alone.
const POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src data:; base-uri 'none'";

/** The build has gzipped each script and style sheet beside itself, so that a small board compresses nothing. */
function preferGzipped(request: Request, response: Response, next: NextFunction): void {
  response.vary('Accept-Encoding');
  if (request.acceptsEncodings('gzip')) request.url = request.url.replace(/^[^?]+\.(js|css)$/, '$&.gz');
  next();
}

function setAssetHeaders(response: Response, file: string): void {
  response.set('Cache-Control', 'public, max-age=31536000, immutable');
  if (file.endsWith('.gz'))
    response.set('Content-Encoding', 'gzip').type(extname(file.slice(0, -'.gz'.length)));
}

/** The files hold no data, so they are open. Each page's URL gives the same document. */
export function serveDashboard(app: NestExpressApplication, appsOrigin?: string): void {
  const policy = `${POLICY}; frame-src 'self' ${appsOrigin ? `${new URL(appsOrigin).hostname}:*` : ''}`;
  app.use('/assets', preferGzipped);
  app.useStaticAssets(`${root}/assets`, { prefix: '/assets', setHeaders: setAssetHeaders });
  app.useStaticAssets(`${root}/home-screen`, { prefix: '/home-screen' });
  app
    .getHttpAdapter()
    .getInstance()
    .get(SCREEN_PATHS, (_: Request, response: Response) =>
      response.set('Content-Security-Policy', policy).sendFile('index.html', { root }),
    );
}
