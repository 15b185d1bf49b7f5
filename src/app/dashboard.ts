import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import { packagePath } from '../platform/settings/product.js';

const root = packagePath('apps/dashboard/dist');
const PAGES =
  /^\/(setup|join|welcome|(nodes|profiles)(\/[^/]+)?|services(\/signed-in)?|activity|approvals|approve|chat|settings|users|audit|overview|manual(\/.*)?)?\/?$/;

// Mantine sets styles inline. Scripts come from us alone.
const POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src data:; base-uri 'none'";

/** The files hold no data, so they are open. Each page's URL gives the same document. */
export function serveDashboard(app: NestExpressApplication, appsOrigin?: string): void {
  const policy = `${POLICY}; frame-src 'self' ${appsOrigin ? `${new URL(appsOrigin).hostname}:*` : ''}`;
  app.useStaticAssets(`${root}/assets`, {
    prefix: '/assets',
    setHeaders: (response: Response) => response.set('Cache-Control', 'public, max-age=31536000, immutable'),
  });
  app.use((request: Request, response: Response, next: NextFunction) => {
    if (!['GET', 'HEAD'].includes(request.method) || !PAGES.test(request.path)) return next();
    response.set('Content-Security-Policy', policy).sendFile('index.html', { root });
  });
}
