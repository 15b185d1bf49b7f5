// A fault crosses the API and the database as flat parameters, from which each reader's language is made.
import { type Phrase, type Translate, translator, type Values } from './language.js';
import { type ProblemCode, problemCodes } from './problem-codes.js';

/**
 * A value that is a phrase of ours, such as `reason`, becomes its English text. Its message goes into
 * `reasonTemplate`, and each of its values into `reason.NAME`, so that it can still be translated.
 */
export function flattenParams(values: Phrase['values'], prefix = ''): Values {
  const params: Values = {};
  for (const [name, value] of Object.entries(values)) {
    const key = prefix + name;
    if (typeof value !== 'object') params[key] = value;
    else {
      params[key] = translator('en').say(value);
      params[`${key}Template`] = value.message;
      Object.assign(params, flattenParams(value.values, `${key}.`));
    }
  }
  return params;
}

/** A value stays in English if it has no template that the catalog knows, as when another release stored it. */
export function restorePhrase(t: Translate, message: string, params: Values, prefix = ''): Phrase {
  const needed = [...message.matchAll(/{(\w+)[,}]/g)].map(([, name]) => prefix + name);
  // A translation may use a value that the English does not.
  const given = Object.keys(params).filter((key) => key.startsWith(prefix));
  const values = [...new Set([...needed, ...given])].map((key) => {
    const template = String(params[`${key}Template`]);
    const value = t.has(template) ? restorePhrase(t, template, params, `${key}.`) : (params[key] ?? '-');
    return [key.slice(prefix.length), value];
  });
  return { message, values: Object.fromEntries(values) };
}

export const problemSentence = (t: Translate, code: ProblemCode, params: Values): string =>
  t.say(restorePhrase(t, problemCodes[code][1], params));

/** A fault in the reader's language. Its own message is the English one. */
export const sayFault = (
  t: Translate,
  fault: { code: ProblemCode; message: string; params: Values },
): string =>
  t.has(problemCodes[fault.code][1]) ? problemSentence(t, fault.code, fault.params) : fault.message;
