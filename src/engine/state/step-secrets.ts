// Finds the secrets that the author of a routine has written into a step.
import { mapValues } from 'es-toolkit/object';
import { copyJson, isContainer, type JsonObject, textOf } from '../../contracts/json.js';
import { isCredential, MASK } from '../../platform/secrets/masking.js';
import { maskFixed } from './fixed-secrets.js';

/** An id in hexadecimal digits looks like a key too, and masking it would hide which device a step is for. */
const isKey = (value: unknown): boolean =>
  typeof value === 'string' &&
  isCredential('', value) &&
  /^sk-|[a-z].*[A-Z]|[A-Z].*[a-z]/.test(value.slice(0, 100));

export const maskStepArguments = (args: JsonObject): JsonObject =>
  copyJson(mapValues(args, maskFixed), (_, value) => (isKey(value) ? MASK : value));

/** The texts and numbers of a value that its masked copy does not show. */
export function hiddenIn(value: unknown, masked: unknown): string[] {
  if (!isContainer(value)) return textOf(value) === textOf(masked) ? [] : [textOf(value)];
  return Object.entries(value).flatMap(([key, item]) =>
    hiddenIn(item, isContainer(masked) ? (masked as JsonObject)[key] : masked),
  );
}
