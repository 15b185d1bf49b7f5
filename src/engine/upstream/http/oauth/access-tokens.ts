import {
  ClientCredentialsProvider,
  type FetchLike,
  fetchToken,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { Problem } from '../../../../platform/errors/problem.js';
import { MASK } from '../../../../platform/secrets/masking.js';
import { ServiceFailure } from '../../failure.js';
import {
  audienceOf,
  dated,
  discover,
  type Grant,
  type OAuthTarget,
  oauthFetch,
  signInProblem,
  type Tokens,
} from './authorization-server.js';
import type { GrantStore } from './grant-store.js';

const DEAD_GRANT = new Set(['invalid_grant', 'invalid_client', 'unauthorized_client']);

/** A service's current access token. Calls that need a new one share the renewal. */
export class AccessTokens {
  private tokens?: Tokens;
  private renewal?: Promise<Tokens>;

  constructor(
    private readonly serviceId: string,
    private readonly target: OAuthTarget,
    private readonly grants: GrantStore,
  ) {}

  /** Makes a fetch carry the token, and try a new one when the service refuses it. */
  authorize(fetch: FetchLike): FetchLike {
    return async (url, init) => {
      const send = (token: string): Promise<Response> =>
        fetch(url, {
          ...init,
          headers: { ...Object.fromEntries(new Headers(init?.headers)), authorization: `Bearer ${token}` },
        });
      const token = await this.current();
      const response = await send(token);
      return response.status === 401 ? send(await this.current(token)) : response;
    };
  }

  redact(text: string): string {
    return this.tokens ? text.replaceAll(this.tokens.access_token, MASK) : text;
  }

  /** After a sign-in, the stored tokens are newer than these. */
  forget(): void {
    this.tokens = undefined;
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
      ? this.grants.revise<Grant, Tokens>(this.serviceId, (grant, save) => this.refresh(grant, save, refused))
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
      const tokens = dated(
        await refreshAuthorization(server.url, {
          metadata: server.metadata,
          resource: server.resource,
          clientInformation: client,
          refreshToken,
          fetchFn: oauthFetch,
        }),
      );
      await save({ ...grant, signedIn: { ...grant.signedIn, tokens } });
      return tokens;
    } catch (error) {
      if (!(error instanceof OAuthError && DEAD_GRANT.has(error.code))) throw error;
      await save({ pending: grant.pending });
      throw new Problem('sign_in_required');
    }
  }

  private async askAsClient(): Promise<Tokens> {
    const { clientId = '', clientSecret = '' } = this.target.auth;
    const { url, metadata, resource, scope } = await discover(this.target);
    const provider = new ClientCredentialsProvider({
      clientId,
      clientSecret,
      expectedIssuer: metadata?.issuer ?? url,
    });
    return dated(await fetchToken(provider, url, { metadata, resource, scope, fetchFn: oauthFetch }));
  }
}

const isUsable = (tokens: Tokens | undefined, refused?: string): tokens is Tokens =>
  tokens !== undefined && tokens.access_token !== refused && Date.now() < (tokens.renewAt ?? Infinity);
