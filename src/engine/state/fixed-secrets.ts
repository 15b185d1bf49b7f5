// Keeps the secrets among fixed values from those who only use a binding, or look at it.
import { mapValues } from 'es-toolkit/object';
import { words } from 'es-toolkit/string';
import { type JsonObject, textOf } from '../../contracts/json.js';
import type { Bound, Rule, Rules } from '../../contracts/rules.js';
import { MASK, maskNamedValue } from '../../platform/secrets/masking.js';
import type { BindingRecord } from './records.js';

const isCode = (name: string): boolean => /^(pin|(pin|pass)?code)$/i.test(words(name).at(-1) ?? '');

/** A code that the owner has set is a secret: it opens a door, and the caller does not know it. */
export const maskOwnersCodes = (sent: JsonObject, given: JsonObject): JsonObject =>
  mapValues(sent, (value, name) => (isCode(name) && textOf(given[name]) !== textOf(value) ? MASK : value));

const maskFixed = (value: unknown, name: string): unknown =>
  isCode(name) ? MASK : JSON.parse(JSON.stringify(maskNamedValue(name, value), maskNamedValue));

const maskBound = (bound: Bound, name: string): Bound =>
  mapValues(bound, (value, key) =>
    key === 'value' || key === 'default' ? maskFixed(value, name) : value,
  ) as Bound;

const maskRule = <R extends Rule>(rule: R): R => ({
  ...rule,
  ...(rule.arguments && { arguments: mapValues(rule.arguments, maskBound) }),
  ...(rule.also && { also: rule.also.map(maskRule) }),
});

export const maskRules = (rules: Rules): Rules => mapValues(rules, maskRule);

export const maskChoices = (binding: BindingRecord): BindingRecord => ({
  ...binding,
  fixedArguments: mapValues(binding.fixedArguments, maskFixed),
  rules: maskRules(binding.rules),
});
