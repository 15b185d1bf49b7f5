// The service that an OpenAPI document suggests, with a field for each thing that only a person knows.
import { type Definition, type Input, nameSchema } from '../../engine/state/records.js';
import { type DefinitionInput, editSchema, reviseDefinition } from '../../engine/upstream/definition.js';
import type { Outline } from '../../engine/upstream/openapi/outline.js';
import type { Scheme } from '../../engine/upstream/openapi/security.js';
import { type HttpTarget, UNSET_URL } from '../../engine/upstream/http/http-target.js';
import { validate } from '../../platform/errors/problem.js';
import { clip, storable } from '../../platform/text.js';
import type { DeclaredService } from './entry.js';

/**
 * The document is a stranger's text, so it is not read as a config, where it could name the gateway's variables.
 * @param given how the document was reached. Its credentials stand in for the document's sign-in, if the API has its origin
 */
export function serviceForDocument(
  document: Outline,
  openapi: { url: string } | { text: string },
  given?: HttpTarget,
): DeclaredService {
  const base = document.base?.replace(/.*[{}].*/, '');
  const inputs: Record<string, Input> = {};
  const ask = (id: string, input: Input): string => ((inputs[`input:${id}`] = input), `\${input:${id}}`);
  const url = base || UNSET_URL + ask('base', { label: 'Base URL', isSecret: false });
  const own = given && URL.parse(url)?.origin === new URL(given.url).origin ? given : undefined;
  const target: HttpTarget = {
    url,
    headers: { ...own?.headers },
    auth: own?.auth,
    trustedCertificate: own?.trustedCertificate,
  };
  if (!target.auth && Object.keys(target.headers).length === 0)
    document.signIns[0]?.forEach((scheme, index) =>
      addScheme(target, scheme, (id, input) => ask(`${id}${index || ''}`, input)),
    );

  const fields = validate<DefinitionInput>(editSchema(), {
    transport: 'web',
    ...target,
    openapi,
  });
  const definition: Definition = reviseDefinition({ ...fields, unsetVariables: Object.keys(inputs), inputs });
  return {
    name: nameSchema.safeParse(document.title.slice(0, 100)).data ?? 'OpenAPI',
    description: storable(clip(document.summary, 200)),
    definition,
    isEnabled: true,
  };
}

function addScheme(
  target: HttpTarget,
  { description, ...scheme }: Scheme,
  ask: (id: string, input: Input) => string,
): void {
  const secret = (label: string): string =>
    ask('secret', { label, description: description && clip(description, 500), isSecret: true });
  const plain = (label: string): string => ask('user', { label, isSecret: false });
  if (scheme.type === 'bearer') target.auth = { type: 'bearer', token: secret('Token') };
  else if (scheme.type === 'basic')
    target.auth = { type: 'basic', username: plain('User'), password: secret('Password') };
  else if (scheme.type === 'header') target.headers[scheme.name] = secret(scheme.name);
  else if (scheme.type === 'cookie')
    target.headers.Cookie = `${encodeURIComponent(scheme.name)}=${secret(scheme.name)}`;
  else if (scheme.type === 'query')
    target.url += `${target.url.replace(UNSET_URL, '').includes('?') ? '&' : '?'}${encodeURIComponent(scheme.name)}=${secret(scheme.name)}`;
  else if (scheme.type === 'oauth' || scheme.type === 'client_credentials')
    target.auth = {
      ...scheme,
      scope: scheme.scope?.replace(/[${}%]/g, ''),
      clientId: plain('Client ID'),
      clientSecret: secret('Client secret'),
    };
}
