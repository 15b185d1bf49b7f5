// Keeps the secrets among fixed values from those who only use a binding, or look at it.
import { isDeepStrictEqual } from 'node:util';
import { mapValues } from 'es-toolkit/object';
import { words } from 'es-toolkit/string';
import { copyJson, type JsonObject, textOf } from '../../contracts/json.js';
import { placeholderFor, STEP_PLACEHOLDER, wholePlaceholder } from '../../contracts/placeholders.js';
import type { Bound, Rule, Rules } from '../../contracts/rules.js';
import { MASK, maskNamedValue } from '../../platform/secrets/masking.js';
import type { BindingRecord } from './records.js';

const isCode = (name: string): boolean => /^(pin|(pin|pass)?code)$/i.test(words(name).at(-1) ?? '');

/** A password in a URL, or a bearer token. A placeholder in its place is no secret. */
const LOGIN = /:\/\/[^\s/:@]*:[^\s/@{]+@|^bearer [^\s{]+$/i;

/** Masks the codes and the logins in a value that the owner has set, at any depth. */
const maskInside = (value: unknown): unknown =>
  copyJson(value, (name, item) =>
    (isCode(name) && !wholePlaceholder(item, STEP_PLACEHOLDER)) ||
    (typeof item === 'string' && LOGIN.test(item))
      ? MASK
      : item,
  );

/**
 * A code that the owner has set is a secret: it opens a door, and the caller does not know it.
 * @param listed the schema that the caller sees. A code that it lacks is masked also where the caller has guessed it.
 */
export const maskOwnersCodes = (
  sent: JsonObject,
  given: JsonObject,
  listed: { properties?: object },
): JsonObject =>
  mapValues(sent, (value, name) => {
    const isListed = Object.hasOwn(listed.properties ?? {}, name);
    const isAsGiven = (): boolean => textOf(given[name]) === textOf(value);
    if (isCode(name)) return isListed && isAsGiven() ? value : MASK;
    return Object.hasOwn(given, name) && (isListed || isAsGiven()) ? value : maskInside(value);
  });

type Mask = (value: unknown, name: string) => unknown;

/** Masks whatever in an owner's value has a secret's name. */
export const maskNamed: Mask = (value, name) => copyJson(maskNamedValue(name, value), maskNamedValue);

/** Masks every secret in a value that the owner has set. */
export const maskFixed: Mask = (value, name) =>
  isCode(name) && !wholePlaceholder(value, STEP_PLACEHOLDER) ? MASK : maskNamed(maskInside(value), name);

export const isSecret = (value: unknown, name: string): boolean =>
  value !== undefined && !isDeepStrictEqual(maskFixed(value, name), value);

/**
 * Replaces a secret with a node's variable, since a mask would be sent to the service. The tool is withheld until the
 * node has a value for it.
 */
export const asVariable: Mask = (value, name) =>
  isSecret(value, name) ? placeholderFor(`var.${name}`) : value;

const maskBound = (bound: Bound, name: string, mask: Mask): Bound =>
  mapValues(bound, (value, key) =>
    key === 'value' || key === 'default' ? mask(value, name) : value,
  ) as Bound;

const maskRule = <R extends Rule>(rule: R, mask: Mask): R => ({
  ...rule,
  ...(rule.arguments && {
    arguments: mapValues(rule.arguments, (bound, name) => maskBound(bound, name, mask)),
  }),
  ...(rule.also && { also: rule.also.map((each) => maskRule(each, mask)) }),
});

export const maskRules = (rules: Rules, mask = maskFixed): Rules =>
  mapValues(rules, (rule) => maskRule(rule, mask));

export const maskChoices = (binding: BindingRecord, mask = maskFixed): BindingRecord => ({
  ...binding,
  fixedArguments: mapValues(binding.fixedArguments, mask),
  rules: maskRules(binding.rules, mask),
});
