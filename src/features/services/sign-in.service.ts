import { randomBytes, randomUUID } from 'node:crypto';
import {
  assertSecureTokenEndpoint,
  computeScopeUnion,
  exchangeAuthorization,
  type FetchLike,
  registerClient,
  resolveClientMetadata,
  startAuthorization,
} from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { attemptAsync } from 'es-toolkit/util';
import { phrase } from '../../contracts/language.js';
import { placeholdersOfService, signsInPerNode } from '../../engine/state/node-values.js';
import type { NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { concealed } from '../../engine/state/sharing.js';
import { fillDefinition } from '../../engine/upstream/definition.js';
import { authorizationServerOf } from '../../engine/upstream/driver.js';
import {
  audienceOf,
  type AuthorizationServer,
  oauthFetch,
  type Registration,
  signInProblem,
  usesOAuth,
  withRenewalTime,
} from '../../engine/upstream/http/oauth/authorization-server.js';
import { grantIdOf, GrantStore, parseGrantId } from '../../engine/upstream/http/oauth/grant-store.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { invalidInput, Problem } from '../../platform/errors/problem.js';
import { canSee, type Principal } from '../../platform/http/principal.js';
import { ServicesRepository, type StoredService } from './services.repository.js';

/** The query that the authorization server sends the browser back with. */
export interface SignInAnswer {
  state: string;
  code?: string;
  iss?: string;
  error?: string;
  error_description?: string;
}

/** OAuth's authorization code flow with PKCE. The grant in use stays until the new one is complete. */
@Injectable()
export class SignInService {
  constructor(
    private readonly repository: ServicesRepository,
    private readonly grants: GrantStore,
    private readonly upstream: Upstream,
    private readonly registry: Registry,
  ) {}

  /** @returns the URL to send the browser to */
  async begin(
    principal: Principal,
    serviceId: string,
    nodeId: string | undefined,
    redirectUri: string,
  ): Promise<string> {
    const { service, node, grantId } = await this.find(principal, serviceId, nodeId);
    const written = service.definition;
    const reader =
      node ?? (placeholdersOfService(written).length ? this.upstream.readerOf(service) : undefined);
    const definition = this.upstream.withReach(
      reader ? fillDefinition(written, reader, serviceId) : written,
      service.owner,
    );
    if (!usesOAuth(written) || !usesOAuth(definition) || definition.auth.type !== 'oauth')
      throw invalidInput(phrase('This service does not use an OAuth sign-in.'));
    try {
      const fetchFn = oauthFetch(definition);
      const { notes } = this.registry.service(serviceId).catalog;
      const server = await authorizationServerOf(definition, notes).catch((error: Error) => {
        // Home Assistant describes its sign-in with relative addresses and no issuer, unless it knows its own URL.
        throw error.name === 'ZodError' ? new Problem('sign_in_unsupported') : error;
      });
      const { clientId, clientSecret } = definition.auth;
      if (!clientId && server.metadata && !server.metadata.registration_endpoint)
        throw new Problem('sign_in_unsupported');
      assertSafe(server);
      // Without this scope, some servers give no refresh token.
      const offline = server.metadata?.scopes_supported?.find((name) => name === 'offline_access');
      const moreScope = await this.grants.revise(grantId, async (grant) => grant?.moreScope);
      const scope = computeScopeUnion(server.scope, moreScope, offline);
      const client = clientId
        ? { client_id: clientId, client_secret: clientSecret }
        : await register(server, redirectUri, fetchFn, scope);
      const state = `${grantId}.${randomBytes(16).toString('hex')}`;
      const { authorizationUrl, codeVerifier } = await startAuthorization(server.url, {
        metadata: server.metadata,
        resource: server.resource,
        clientInformation: client,
        redirectUrl: redirectUri,
        scope,
        state,
      });
      if (!/^https?:$/.test(authorizationUrl.protocol))
        throw new Error('the sign-in page is not a web address');

      const pending = { server, client, state, codeVerifier, redirectUri, audience: audienceOf(written) };
      await this.grants.amend(grantId, { pending });
      return authorizationUrl.href;
    } catch (error) {
      throw asSeenBy(principal, service, signInProblem(error, definition));
    }
  }

  /** @returns the service that is now signed in */
  async finish(
    principal: Principal,
    { state, code, iss, error, error_description }: SignInAnswer,
  ): Promise<string> {
    const [grantId = ''] = state.split('.', 1);
    const { serviceId, nodeId } = parseGrantId(grantId);
    const { service } = await this.find(principal, serviceId, nodeId).catch((problem) => {
      throw problem instanceof Problem ? new Problem('sign_in_unexpected') : problem;
    });
    // A state is good for one answer.
    const pending = await this.grants.revise(grantId, async (grant, save) => {
      if (grant?.pending?.state !== state) return undefined;
      await save({ ...grant, pending: undefined });
      return grant.pending;
    });
    if (!pending) throw new Problem('sign_in_unexpected');
    const definition = this.upstream.withReach(service.definition, service.owner);
    if (!usesOAuth(definition)) throw new Problem('sign_in_unexpected');
    if (error === 'access_denied') throw new Problem('sign_in_cancelled');
    if (!code) throw new Problem('sign_in_failed', { reason: error_description ?? error ?? 'no code' });

    const { server, client, audience, codeVerifier, redirectUri } = pending;
    const tokens = await exchangeAuthorization(server.url, {
      metadata: server.metadata,
      resource: server.resource,
      clientInformation: client,
      authorizationCode: code,
      iss,
      codeVerifier,
      redirectUri,
      fetchFn: oauthFetch(definition),
    }).catch((failure) => {
      throw asSeenBy(principal, service, signInProblem(failure, definition, [code]));
    });
    await this.grants.amend(grantId, {
      signedIn: { server, client, audience, tokens: withRenewalTime(tokens), id: randomUUID() },
    });
    await this.upstream.announceSignIn(grantId);
    // The catalog may be read with another node, whose trouble is not this one's.
    await (nodeId ? attemptAsync(async () => this.upstream.sync(serviceId)) : this.upstream.sync(serviceId));
    return service.id;
  }

  /** The tokens are forgotten here. The provider is not told. */
  async signOut(principal: Principal, serviceId: string, nodeId?: string): Promise<void> {
    const { grantId } = await this.find(principal, serviceId, nodeId);
    await this.grants.amend(grantId, { signedIn: undefined, pending: undefined });
    await this.upstream.announceSignIn(grantId);
    // So that its health says at once that it is signed out.
    if (!nodeId) await attemptAsync(async () => this.upstream.sync(serviceId));
  }

  /** A node is named exactly where each signs in by itself. */
  private async find(
    principal: Principal,
    serviceId: string,
    nodeId?: string,
  ): Promise<{ service: StoredService; node?: NodeRecord; grantId: string }> {
    const service = await (nodeId
      ? this.repository.findOffered(principal, serviceId)
      : this.repository.findOwn(principal, serviceId));
    if (signsInPerNode(service.definition) !== Boolean(nodeId))
      throw invalidInput(
        nodeId
          ? phrase('All nodes share the sign-in of this service. Leave the node out.')
          : phrase("Each node signs in to this service by itself. Do so on the node's page."),
        'nodeId',
      );
    return {
      service,
      node: nodeId ? this.registry.visibleNode(principal, nodeId) : undefined,
      grantId: grantIdOf(serviceId, nodeId),
    };
  }
}

const asSeenBy = (principal: Principal, { owner }: StoredService, problem: Problem): Problem =>
  canSee(principal, owner.id) ? problem : concealed(problem);

/** The SDK would refuse only when the person has already signed in. */
function assertSafe({ url, metadata }: AuthorizationServer): void {
  try {
    assertSecureTokenEndpoint(metadata?.token_endpoint ?? url);
  } catch {
    throw new Problem('sign_in_insecure');
  }
}

const register = (
  { url, metadata }: AuthorizationServer,
  redirectUrl: string,
  fetchFn: FetchLike,
  scope?: string,
): Promise<Registration['client']> =>
  registerClient(url, {
    metadata,
    scope,
    fetchFn,
    // This adds the grant types, and the `application_type` that suits the redirect URI.
    clientMetadata: resolveClientMetadata({
      redirectUrl,
      clientMetadata: {
        client_name: 'Switchboard',
        redirect_uris: [redirectUrl],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
    }),
  });
