// How an OpenAPI document says that its callers sign in.
import { sortBy } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import { type JsonObject, listIn, recordIn } from '../../../contracts/json.js';
import { absolute, follow, headOf, type OpenApi, trimmedText } from './document.js';

export type Scheme = { description?: string } & (
  | { type: 'bearer' | 'basic' }
  | { type: 'header' | 'query' | 'cookie'; name: string }
  | ({ type: 'oauth' | 'client_credentials' } & Provider)
);

export type Provider = Partial<Record<'issuer' | 'tokenUrl' | 'authorizationUrl' | 'scope', string>>;

const MAX_WAYS = 20;

/** The scheme that is the least trouble for a person comes first. */
const PREFERENCE: Scheme['type'][] = [
  'bearer',
  'header',
  'query',
  'basic',
  'client_credentials',
  'oauth',
  'cookie',
];

/** The ways to sign in, best first. Each is the schemes that are needed together. None if no operation asks for any. */
export function signInsOf(document: OpenApi): Scheme[][] {
  const head = headOf(document);
  const operations = Object.values(recordIn(document.root.paths)).flatMap((item) =>
    Object.values(recordIn(item)),
  );
  const demands = [head, ...operations].map((each) => listIn(recordIn(each).security).map(recordIn));
  const requirements = demands
    .filter((choices) => choices.every((choice) => Object.keys(choice).length))
    .flat();
  const declared = recordIn(recordIn(head.components).securitySchemes);
  const names = new Map(requirements.map((each) => [Object.keys(each).join('\n'), Object.keys(each)]));
  const ways = [...names.values()].slice(0, MAX_WAYS).flatMap((together) => {
    const choices = together.slice(0, MAX_WAYS).map((name) => {
      const scope = [...new Set(requirements.flatMap((each) => listIn(each[name])))].join(' ') || undefined;
      return schemesOf(document, attempt(() => follow(document, declared[name]))[1] ?? {}, scope);
    });
    if (choices.length === 1) return choices.flat().map((scheme) => [scheme]);
    return choices.every(({ length }) => length) ? [choices.flatMap((each) => each.slice(0, 1))] : [];
  });
  // Some generators describe the sign-in only as a parameter.
  const hasHeader = operations.some((each) =>
    listIn(recordIn(each).parameters)
      .map(recordIn)
      .some(({ name, required }) => required && /^authorization$/i.test(trimmedText(name))),
  );
  if (ways.length === 0 && hasHeader) return [[{ type: 'header', name: 'Authorization' }]];
  return sortBy(ways, [(way) => Math.max(...way.map(({ type }) => PREFERENCE.indexOf(type)))]);
}

function schemesOf(document: OpenApi, declared: JsonObject, scope?: string): Scheme[] {
  const description = trimmedText(declared.description) || undefined;
  const [scheme, place, name] = [
    trimmedText(declared.scheme).toLowerCase(),
    declared.in,
    trimmedText(declared.name),
  ];
  if (declared.type === 'http' && (scheme === 'bearer' || scheme === 'basic'))
    return [{ type: scheme, description }];
  if (declared.type === 'apiKey' && name && (place === 'header' || place === 'query' || place === 'cookie'))
    return [{ type: place, name, description }];
  if (declared.type === 'openIdConnect')
    return [
      {
        type: 'oauth',
        scope,
        issuer: absolute(document, declared.openIdConnectUrl)?.replace(/\/\.well-known\/.*/, ''),
      },
    ];
  if (declared.type !== 'oauth2') return [];
  return Object.entries(recordIn(declared.flows)).map(([flow, given]): Scheme => {
    const { tokenUrl, authorizationUrl } = recordIn(given);
    const provider = {
      scope,
      tokenUrl: absolute(document, tokenUrl),
      authorizationUrl: absolute(document, authorizationUrl),
    };
    if (flow === 'clientCredentials') return { type: 'client_credentials', ...provider };
    // The other flows are left to the person, who brings the token that they give.
    return flow === 'authorizationCode' ? { type: 'oauth', ...provider } : { type: 'bearer', description };
  });
}
