import { escape } from 'es-toolkit/string';
import type { Response } from 'express';
import { sayFault } from '../contracts/faults.js';
import { type Language, LANGUAGES, translator } from '../contracts/language.js';
import type { Problem } from '../platform/errors/problem.js';

/** For a browser on its way to or from the identity provider, where the dashboard is not loaded. */
export function sendFailurePage(response: Response, problem: Problem): void {
  const language = (response.req.acceptsLanguages(LANGUAGES) || 'en') as Language;
  const t = translator(language);
  const asAnother = /^identity_(unknown|without_role)$/.test(problem.code)
    ? `<p><a href="/api/auth/oidc?prompt=login">${t('Log in as someone else')}</a></p>`
    : '';
  const title = t('That did not work');
  response
    .status(problem.status)
    .set('Content-Security-Policy', "default-src 'none'; style-src 'unsafe-inline'")
    .type('html').send(`<!doctype html>
<html lang="${language}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · Switchboard</title>
<main style="max-width: 28rem; margin: 12vh auto; padding: 1rem; font: 1rem/1.6 system-ui, sans-serif; overflow-wrap: anywhere">
<h1>${title}</h1>
<p role="alert" data-code="${problem.code}">${escape(sayFault(t, problem))}</p>
${asAnother}<p><a href="/">${t('Back to Switchboard')}</a></p>
</main>
</html>`);
}
