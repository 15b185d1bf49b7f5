// Finds the secrets that the author of a routine has written into a step.
import { mapValues } from 'es-toolkit/object';
import { escapeRegExp } from 'es-toolkit/string';
import { copyJson, isContainer, type JsonObject, textOf } from '../../contracts/json.js';
import { isCredential, MASK } from '../../platform/secrets/masking.js';
import { type Redact, redactor } from '../../platform/secrets/redaction.js';
import { maskFixed } from './fixed-secrets.js';

const [MIN_CODE_LENGTH, MAX_CODE_LENGTH] = [4, 12];

/** An id, by its name or its hexadecimal digits, looks like a key too, and masking it would hide which device a step is for. */
const isKey = (name: string, value: unknown): boolean =>
  typeof value === 'string' &&
  !/(^|[_-])id$|[a-z]Id$/.test(name) &&
  isCredential('', value) &&
  /^sk-|[a-z].*[A-Z]|[A-Z].*[a-z]/.test(value.slice(0, 100));

export const maskStepArguments = (args: JsonObject): JsonObject =>
  copyJson(mapValues(args, maskFixed), (name, value) => (isKey(name, value) ? MASK : value));

/** The texts and numbers of a value that its masked copy does not show. */
function hiddenIn(value: unknown, masked: unknown): string[] {
  if (!isContainer(value)) return textOf(value) === textOf(masked) ? [] : [textOf(value)];
  return Object.entries(value).flatMap(([key, item]) =>
    hiddenIn(item, isContainer(masked) ? (masked as JsonObject)[key] : masked),
  );
}

/** Masks a step's secrets in a text. A code is short, so it is masked only where it is no part of a longer number or word. */
export function stepRedactor(args: JsonObject, masked: JsonObject): Redact {
  const secrets = Object.entries(masked).flatMap(([name, shown]) => hiddenIn(args[name], shown));
  const redactKeys = redactor(secrets.filter(({ length }) => length > MAX_CODE_LENGTH));
  const codes = secrets.filter(({ length }) => length >= MIN_CODE_LENGTH && length <= MAX_CODE_LENGTH);
  const pattern = new RegExp(`(?<![\\w.])(${codes.map(escapeRegExp).join('|')})(?!\\.?\\w)`, 'g');
  return (text) => redactKeys(codes.length ? text.replace(pattern, MASK) : text);
}
