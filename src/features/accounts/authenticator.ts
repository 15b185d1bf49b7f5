import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { parse as parseCookies } from 'cookie';
import { Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import { digest, TokensRepository } from './tokens.repository.js';

export const LOGIN_COOKIE = 'switchboard_login';

export const loginCookieOf = ({ headers }: IncomingMessage): string | undefined =>
  parseCookies(headers.cookie ?? '')[LOGIN_COOKIE];

/** Decides whether a request or a socket's upgrade may go on. */
@Injectable()
export class Authenticator {
  constructor(
    private readonly tokens: TokensRepository,
    private readonly settings: Settings,
  ) {}

  /**
   * Lets the admin through, and with `nodeId` also a key of that node.
   * @returns who was let through
   * @throws Problem
   */
  async assertAllowed(
    request: IncomingMessage,
    { nodeId, queryKey }: { nodeId?: string; queryKey?: string } = {},
  ): Promise<'admin' | 'node'> {
    const key = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? queryKey;
    if (key) {
      if (digest(key) === digest(this.settings.apiKey ?? '')) return 'admin';
      const token = await this.tokens.find('key', key);
      if (!token) throw new Problem('login_required');
      if (token.nodeId && token.nodeId !== nodeId) throw new Problem('key_out_of_scope');
      return token.nodeId ? 'node' : 'admin';
    }
    const cookie = loginCookieOf(request);
    const login = cookie && (await this.tokens.find('login', cookie));
    if (!login) throw new Problem('login_required');
    // Knowing where the login came from is what makes any proxy work, even one that rewrites Host.
    if (request.headers.origin !== login.origin) this.assertOwnOrigin(request);
    return 'admin';
  }

  /** Browsers name the origin on every request that could change or read something across origins. */
  private assertOwnOrigin({ headers }: IncomingMessage): void {
    if (headers.origin === undefined) return;
    const ownHosts = [
      headers.host,
      headers['x-forwarded-host'],
      URL.parse(this.settings.publicUrl ?? '')?.host,
    ];
    if (!ownHosts.includes(URL.parse(headers.origin)?.host ?? 'none')) throw new Problem('foreign_origin');
  }
}
