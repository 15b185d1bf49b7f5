// JMESPath, within limits of time and size, since the expression and the JSON both come from outside.
import { compile, type JSONValue, search } from '@jmespath-community/jmespath';
import { attempt } from 'es-toolkit/util';
import { limits } from '../../platform/settings/limits.js';
import { withTimeLimit } from '../../platform/time-limit.js';

/** The padding functions can take any amount of memory in one step, which no time limit stops. */
const PADDING = /\bpad_(left|right)\s*\(/;

/** Why an expression cannot be used, in the parser's words. */
export const faultInExpression = (expression: string): string | undefined =>
  PADDING.test(expression)
    ? 'pad_left and pad_right are not available'
    : attempt<unknown, Error>(() => compile(expression))[0]?.message;

function evaluate<T>(value: unknown, expression: string, read: (result: unknown) => T): T {
  const fault = faultInExpression(expression);
  if (fault) throw new Error(fault);
  return withTimeLimit(limits.selectMs, () => read(search(value as JSONValue, expression)));
}

/** What the expression picks, as text. @throws also when its time is up */
export const pick = (value: unknown, expression: string): string | undefined =>
  evaluate(value, expression, (picked) => {
    if (isNothing(picked)) return undefined;
    let size = 0;
    const json = JSON.stringify(picked, (key, item: unknown) => {
      size += key.length + (typeof item === 'string' ? item.length : 1);
      if (size > limits.shrunkCharacters)
        throw new Error(`the output is past ${limits.shrunkCharacters} characters`);
      return item;
    });
    return typeof picked === 'string' ? picked : json;
  });

/** Whether it gives anything but false, null, 0 or something empty. @throws also when its time is up */
export const holds = (value: unknown, expression: string): boolean =>
  evaluate(value, expression, (result) =>
    Boolean(typeof result === 'object' ? Object.keys(result ?? {}).length : result),
  );

/** A field that is absent gives null, also within the objects that an expression builds. */
const isNothing = (value: unknown): boolean =>
  typeof value === 'object' ? Object.values(value ?? {}).every(isNothing) : value === undefined;
