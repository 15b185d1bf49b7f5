// Says why an input was refused, without the validator's jargon.
import type { z } from 'zod';
import { type Phrase, phrase, translator, type Values } from '../../contracts/language.js';

const schemaPhrases = new Map<string, Phrase>();

/**
 * A schema's own message. A schema can carry only the English text, by which its phrase is found again. Each is
 * kept for good, so call this only where a schema is declared, and never with a request's values.
 */
export function reason(message: string, values: Values = {}): string {
  const english = translator('en').say({ message, values });
  schemaPhrases.set(english, { message, values });
  return english;
}

export function describeIssue(issue: z.core.$ZodIssue): Phrase {
  const own = schemaPhrases.get(issue.message);
  if (own) return own;
  switch (issue.code) {
    case 'invalid_type':
      return issue.message.endsWith('undefined') ? phrase('This is required.') : wrongType(issue.expected);
    case 'too_small':
      return tooSmall(issue.origin, Number(issue.minimum));
    case 'too_big':
      return tooBig(issue.origin, Number(issue.maximum));
    case 'invalid_value':
      return oneOf(issue.values);
    case 'invalid_format':
      if (issue.format === 'url') return phrase('This must be a URL that starts with https:// or http://.');
      if (issue.format === 'datetime') return phrase('This must be a time such as 2026-01-31T08:00:00Z.');
      break;
    case 'invalid_union':
      if ('options' in issue && Array.isArray(issue.options)) return oneOf(issue.options);
      break;
    case 'unrecognized_keys':
      return phrase('There is no field {names}.', { names: issue.keys.join(', ') });
    default:
  }
  return phrase('This value is not accepted here.');
}

const wrongType = (expected: string): Phrase =>
  ({
    number: phrase('This must be a number.'),
    int: phrase('This must be a whole number.'),
    string: phrase('This must be a text.'),
    boolean: phrase('This must be true or false.'),
    array: phrase('This must be a list.'),
  })[expected] ?? phrase('This must be an object.');

function tooSmall(origin: string, min: number): Phrase {
  if (origin !== 'string' && origin !== 'array')
    return phrase('This must be at least {min, number}.', { min });
  return min === 1
    ? phrase('This is required.')
    : phrase('This needs a length of at least {min, number}.', { min });
}

export function tooBig(origin: string, max: number): Phrase {
  if (origin === 'string') return phrase('This has at most {max, number} characters.', { max });
  if (origin === 'array' || origin === 'object')
    return phrase('This has at most {max, number} items.', { max });
  return phrase('This must be at most {max, number}.', { max });
}

const oneOf = (values: unknown[]): Phrase =>
  phrase('This must be one of: {values}.', { values: values.map(String).join(', ') });
