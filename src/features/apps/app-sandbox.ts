import type { NextFunction, Request, RequestHandler, Response } from 'express';
import { parseJson } from '../../contracts/json.js';
import { declaredCspSchema } from './apps.dto.js';

/**
 * The sandbox proxy of the MCP Apps specification. It takes an App's HTML from the dashboard, shows it in a frame
 * that inherits this document's policy, and passes messages between the two.
 */
const PROXY = `<!doctype html>
<meta charset="utf-8" />
<meta name="color-scheme" content="light dark" />
<style>html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }</style>
<body>
<script>
  const app = document.createElement('iframe');
  addEventListener('message', ({ source, data }) => {
    const isOurs = String(data?.method).startsWith('ui/notifications/sandbox-');
    if (source === app.contentWindow && !isOurs) parent.postMessage(data, '*');
    if (source !== parent) return;
    if (!isOurs) return app.contentWindow?.postMessage(data, '*');
    app.title = 'App';
    app.allow = Object.keys(data.params.permissions ?? {}).map((name) => name.replace('W', '-w')).join('; ');
    app.srcdoc = data.params.html;
    document.body.append(app);
  });
  parent.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/sandbox-proxy-ready', params: {} }, '*');
</script>`;

/** Serves the proxy, and on the Apps' own host name nothing else. It holds no data, so it is open. */
export function appSandbox(appsOrigin: string | undefined): RequestHandler {
  const appsHost = appsOrigin && new URL(appsOrigin).hostname;
  return (request: Request, response: Response, next: NextFunction) => {
    const hasOwnOrigin = [request.headers.host, request.headers['x-forwarded-host']].some(
      (host) => appsHost && URL.parse(`http://${String(host)}`)?.hostname === appsHost,
    );
    if (request.path !== '/app-sandbox') return hasOwnOrigin ? void response.sendStatus(404) : next();
    response.removeHeader('X-Frame-Options');
    response
      .set('Content-Security-Policy', policyOf(request.query.csp, hasOwnOrigin))
      .type('html')
      .send(PROXY);
  };
}

function policyOf(declared: unknown, hasOwnOrigin: boolean): string {
  const { connectDomains, resourceDomains, frameDomains, baseUriDomains } = declaredCspSchema.parse(
    typeof declared === 'string' ? parseJson(declared) : undefined,
  );
  const only = (sources: string[]): string => sources.join(' ') || "'none'";
  const resources = ['data:', 'blob:', ...resourceDomains].join(' ');
  return [
    // On the dashboard's own host, this makes the origin opaque however the page is opened.
    `sandbox allow-scripts allow-forms${hasOwnOrigin ? ' allow-same-origin' : ''}`,
    `default-src ${resources}`,
    `script-src 'unsafe-inline' ${resources}`,
    `style-src 'unsafe-inline' ${resources}`,
    `connect-src ${only(connectDomains)}`,
    `frame-src ${only(frameDomains)}`,
    `base-uri ${only(baseUriDomains)}`,
    "object-src 'none'",
    "form-action 'none'",
  ].join('; ');
}
