// Names the field of a failed request in words, where the API gives a dotted path.
import { ALL_TOOLS } from '../../../../src/contracts/rules';
import { t } from '../language';

/** Each pattern takes the start of a path that holds a number, or a name of the user's, which may have dots in it. */
const NAMED: [RegExp, (name: string) => string][] = [
  [
    /^rules\.(.+?)(?=\.(?:access|arguments|otherwise|hours|limit|also)\b|$)/,
    (name) => (name === ALL_TOOLS ? t('Rules for all tools') : t('Rules for {name}', { name })),
  ],
  [/^arguments\.(.+?)(?=\.(?:value|default|allowed|min|max|isHidden)\b|$)/, (name) => name],
  [/^overrides\.(.+)\.name$/, (name) => t('Another name for {name}', { name })],
  [/^overrides\.(.+)\.description$/, (name) => t('Another description for {name}', { name })],
  [
    /^(?:fixedArguments|query|env|variables|values|secrets|replacements)\.(.+)/,
    (name) => t('Value of {name}', { name }),
  ],
  [/^headers\.(.+)/, (name) => t('The header {name}', { name })],
  [/^requests\.(\d+)/, (index) => t('Request {count}', { count: Number(index) + 1 })],
  [/^routines\.(\d+)/, (index) => t('Routine {number}', { number: Number(index) + 1 })],
  [/^steps\.(\d+)/, (index) => t('Step {number}', { number: Number(index) + 1 })],
];

const wordsByKey = (): Map<string, string> =>
  new Map(
    Object.entries({
      allowed: t('Allowed values'),
      args: t('Arguments'),
      auth: t('Sign-in'),
      authorizationUrl: t('Authorization URL'),
      body: t('Body'),
      calls: t('limit::Calls'),
      clientId: t('Client ID'),
      command: t('Command'),
      days: t('Days'),
      default: t('value::Default'),
      description: t('Description'),
      failsWhen: t('It has failed when'),
      fixedArguments: t('Fixed arguments'),
      from: t('From'),
      headers: t('Headers'),
      hint: t('Where to get it'),
      hours: t('Only at certain hours'),
      issuer: t('Issuer URL'),
      label: t('What the key is called'),
      limit: t('Only so many calls'),
      max: t('Maximum'),
      min: t('Minimum'),
      name: t('Name'),
      openapi: t('OpenAPI document'),
      password: t('Password'),
      path: t('Path'),
      room: t('Its room'),
      select: t('What is kept of the answer'),
      timeZone: t('Time zone'),
      to: t('To'),
      token: t('Key'),
      tokenUrl: t('Token URL'),
      url: t('URL'),
      value: t('Fixed value'),
    }),
  );

/** A part that has no words is left out, so the result may be empty. */
export function sayField(path: string): string {
  if (!path) return '';
  const [pattern = /^([^.]*)/, say = (key: string) => wordsByKey().get(key)] =
    NAMED.find(([each]) => each.test(path)) ?? [];
  const [start = '', name = ''] = pattern.exec(path) ?? [];
  return [say(name), sayField(path.slice(start.length + 1))].filter(Boolean).join(' › ');
}

/** Puts the field's words before a reason. */
export function sayAtField(field: string, reason: string): string {
  const path = sayField(field);
  return path ? t('{path}: {reason}', { path, reason }) : reason;
}
