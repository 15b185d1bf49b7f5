// A login that is under way is kept in its browser, sealed, so that any replica can finish it and no other browser can.
import { parse as parseCookies } from 'cookie';
import { inRange } from 'es-toolkit/math';
import { attempt } from 'es-toolkit/util';
import type { Request } from 'express';
import type { Language } from '../../../contracts/language.js';
import { Problem } from '../../../platform/errors/problem.js';
import type { Sealer } from '../../../platform/secrets/sealer.js';
import type { Checks } from './identity-provider.js';

const COOKIE = 'switchboard_oidc';
const LIFETIME_MS = 15 * 60_000;
const OPTIONS = { httpOnly: true, sameSite: 'lax', path: '/api/auth/oidc' } as const;

export interface Flow extends Checks {
  /** The dashboard's page to end on. */
  next: string;
  language: Language;
  invitation?: string;
  /** The login whose account is to be linked. */
  loginId?: string;
}

export function keepFlow(request: Request, sealer: Sealer, flow: Flow): void {
  const sealed = sealer.sealJson({ ...flow, expiresAt: Date.now() + LIFETIME_MS });
  request.res?.cookie(COOKIE, sealed, {
    ...OPTIONS,
    secure: flow.redirectUri.startsWith('https:'),
    maxAge: LIFETIME_MS,
  });
}

/** @throws Problem unless this browser has begun the login with that state */
export function takeFlow(request: Request, sealer: Sealer, state: string | null): Flow {
  const sealed = parseCookies(request.headers.cookie ?? '')[COOKIE] ?? '';
  const [, flow] = attempt(() => sealer.openJson(sealed) as Flow & { expiresAt: number });
  // One that is far in the future was made before the clock was set back, and may be of any age.
  const isTimely = flow && inRange(flow.expiresAt - Date.now(), 0, 2 * LIFETIME_MS);
  if (!isTimely || flow.state !== state) throw new Problem('oidc_unexpected');
  request.res?.clearCookie(COOKIE, OPTIONS);
  return flow;
}
