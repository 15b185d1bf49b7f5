import {
  ClientCredentialsProvider,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  fetchToken,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { Problem } from '../../../../platform/errors/problem.js';
import { MASK } from '../../../../platform/secrets/masking.js';
import { ServiceFailure } from '../../failure.js';
import { discard, type HttpReply, type HttpSend } from '../http-sender.js';
import {
  audienceOf,
  type AuthorizationServer,
  type Grant,
  oauthFetch,
  type OAuthTarget,
  signInProblem,
  type Tokens,
  withRenewalTime,
} from './authorization-server.js';
import type { GrantStore } from './grant-store.js';

const MAX_SCOPE_LENGTH = 4096;
const DEAD_GRANT = new Set(['invalid_grant', 'invalid_client', 'unauthorized_client']);

/** A service's current access token. Calls that need a new one share the renewal. */
export class AccessTokens {
  private tokens?: Tokens;
  private renewal?: Promise<Tokens>;

  constructor(
    private readonly grantId: string,
    private readonly target: OAuthTarget,
    private readonly grants: GrantStore,
    private readonly findServer: () => Promise<AuthorizationServer>,
  ) {}

  /** Makes requests carry the token, and try a new one when the service refuses it. */
  authorize(sendHttp: HttpSend): HttpSend {
    return async (url, request) => {
      const send = (token: string): Promise<HttpReply> =>
        sendHttp(url, { ...request, headers: { ...request.headers, authorization: `Bearer ${token}` } });
      const token = await this.current();
      let reply = await send(token);
      if (reply.status === 401) {
        discard(reply);
        reply = await send(await this.current(token));
      }
      if (reply.status === 403) await this.assertScope(reply);
      return reply;
    };
  }

  /** Why there is no token, if there is none. */
  check(): Promise<Problem | undefined> {
    return this.current().then(
      () => undefined,
      ({ problem }: ServiceFailure) => problem,
    );
  }

  redact(text: string): string {
    return this.tokens ? text.replaceAll(this.tokens.access_token, MASK) : text;
  }

  /** After a sign-in, the stored tokens are newer than these. */
  forget(): void {
    this.tokens = undefined;
  }

  /** A scope that the service misses is stored, for the next sign-in to ask for. */
  private async assertScope(reply: HttpReply): Promise<void> {
    const headers = { 'www-authenticate': String(reply.headers['www-authenticate'] ?? '') };
    const { error, scope } = extractWWWAuthenticateParams(new Response(null, { headers }));
    if (error !== 'insufficient_scope') return;
    discard(reply);
    const isSignIn = this.target.auth.type === 'oauth';
    if (isSignIn)
      await this.grants.revise(this.grantId, async (grant, save) => {
        const moreScope = computeScopeUnion(grant?.moreScope, scope)?.slice(0, MAX_SCOPE_LENGTH);
        if (moreScope !== grant?.moreScope) await save({ ...grant, moreScope });
      });
    throw new ServiceFailure(
      new Problem(isSignIn ? 'scope_needs_sign_in' : 'scope_missing', { scope: scope ?? '?' }),
      'refused',
    );
  }

  private async current(refused?: string): Promise<string> {
    if (isUsable(this.tokens, refused)) return this.tokens.access_token;
    try {
      this.renewal ??= this.renew(refused).finally(() => (this.renewal = undefined));
      return (this.tokens = await this.renewal).access_token;
    } catch (error) {
      throw new ServiceFailure(
        signInProblem(error, this.target, [this.tokens?.refresh_token ?? '']),
        'unsent',
      );
    }
  }

  private renew(refused?: string): Promise<Tokens> {
    return this.target.auth.type === 'oauth'
      ? this.grants.revise(this.grantId, (grant, save) => this.refresh(grant, save, refused))
      : this.askAsClient();
  }

  private async refresh(
    grant: Grant | undefined,
    save: (grant: Grant) => Promise<void>,
    refused?: string,
  ): Promise<Tokens> {
    if (grant?.signedIn?.audience !== audienceOf(this.target)) throw new Problem('sign_in_required');
    const { server, client, tokens: stored } = grant.signedIn;
    const refreshToken = stored.refresh_token;
    if (isUsable(stored, refused)) return stored;
    if (!refreshToken) throw new Problem('sign_in_required');
    try {
      const tokens = withRenewalTime(
        await refreshAuthorization(server.url, {
          metadata: server.metadata,
          resource: server.resource,
          clientInformation: client,
          refreshToken,
          fetchFn: oauthFetch(this.target),
        }),
      );
      await save({ ...grant, signedIn: { ...grant.signedIn, tokens } });
      return tokens;
    } catch (error) {
      if (!(error instanceof OAuthError && DEAD_GRANT.has(error.code))) throw error;
      await save({ ...grant, signedIn: undefined });
      throw new Problem('sign_in_required');
    }
  }

  private async askAsClient(): Promise<Tokens> {
    const { clientId = '', clientSecret = '' } = this.target.auth;
    const { url, metadata, resource, scope } = await this.findServer();
    const provider = new ClientCredentialsProvider({
      clientId,
      clientSecret,
      expectedIssuer: metadata?.issuer ?? url,
    });
    return withRenewalTime(
      await fetchToken(provider, url, { metadata, resource, scope, fetchFn: oauthFetch(this.target) }),
    );
  }
}

const isUsable = (tokens: Tokens | undefined, refused?: string): tokens is Tokens =>
  tokens !== undefined && tokens.access_token !== refused && Date.now() < (tokens.renewAt ?? Infinity);
