import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import { Authenticator } from '../features/accounts/authenticator.js';
import { packagePath } from '../platform/settings/product.js';

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Switchboard API</title>
<link rel="stylesheet" href="/api/docs/swagger-ui.css">
<div id="reference"></div>
<script src="/api/docs/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ url: '/api/docs/openapi.json', dom_id: '#reference', deepLinking: true, validatorUrl: null })</script>
</html>`;

/** The files come from the build, and the page's online validator is off. */
export function serveApiDocs(app: NestExpressApplication): void {
  const authenticator = app.get(Authenticator);
  app.use('/api/docs', (request: Request, _: Response, next: NextFunction) =>
    authenticator.authorize(request, 'docs.read').then(() => next(), next),
  );
  app
    .getHttpAdapter()
    .getInstance()
    .get(['/api/docs', '/api/docs/index.html'], (_, response) => void response.send(PAGE));
  app.useStaticAssets(packagePath('dist/docs'), { prefix: '/api/docs' });
}
