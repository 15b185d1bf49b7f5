// Makes the request for a call of an operation.
import { mapKeys, mapValues } from 'es-toolkit/object';
import { serializeArrayParam, serializeObjectParam } from 'openapi-fetch';
import { isRecord, type JsonObject, recordIn, textOf } from '../../../../contracts/json.js';
import { Problem } from '../../../../platform/errors/problem.js';
import { encode } from '../../http/filling.js';
import { isFormType } from '../../http/media-types.js';
import type { Operation, Parameter } from '../../openapi/operations.js';
import { assertStaysInPath, forHeader, type Outgoing, withBody } from './encoding.js';

/** @param properties the tool's own, which say what keys an object may have. @throws Problem */
export function requestFor(
  { method, path, parameters, body }: Operation,
  argument: (name: string) => unknown,
  properties: JsonObject = {},
  isNull: (name: string) => boolean = () => false,
): Outgoing {
  const given = parameters.flatMap((parameter) => {
    const value = argument(parameter.argument);
    if (parameter.in === 'query' || (parameter.in === 'whole' && isFormType(body?.type ?? '')))
      assertAddsNoParameter(parameter, value, properties[parameter.argument]);
    if (parameter.in === 'body' && isNull(parameter.argument)) return { ...parameter, value: null };
    return value === undefined ? [] : { ...parameter, value };
  });
  const at = (place: Parameter['in']): typeof given => given.filter((each) => each.in === place);

  const segments = path.split('/').map((segment) => {
    let last: string | undefined;
    const filled = segment.replace(/\{([^{}]+)\}/g, (_, name: string) => {
      const parameter = at('path').find((each) => each.name === name);
      last = name;
      return parameter ? serialize(parameter, parameter.value, 'simple') : '';
    });
    if (last) assertStaysInPath(filled, last);
    return filled;
  });
  const headers = Object.fromEntries(
    at('header').map((each) => [
      each.name.toLowerCase(),
      forHeader(decodeURIComponent(serialize(each, each.value, 'simple')), each.argument),
    ]),
  );
  const cookies = at('cookie').map((each) => serialize({ ...each, explode: false }, each.value, 'form'));
  if (cookies.length) headers.cookie = cookies.join('; ');
  const query = at('query')
    .flatMap((each) => serialize(each, each.value, 'form').split('&'))
    .filter(Boolean);

  const fields = body ? Object.fromEntries(at('body').map(({ name, value }) => [name, value])) : undefined;
  const isWhole = parameters.some((each) => each.in === 'whole');
  return withBody(
    { method, path: segments.join('/'), query, headers },
    body?.type ?? '',
    isWhole ? at('whole')[0]?.value : fields,
  );
}

/** An exploded object's keys become parameters of the query, so they must be those that the document names. */
function assertAddsNoParameter(
  { argument, in: place, style = 'form', explode = true }: Parameter,
  value: unknown,
  schema: unknown,
): void {
  const { properties = {}, type } = recordIn(schema);
  const isOpen =
    place === 'whole' ? type === 'object' : style === 'json' || STYLES.form.includes(style) || !explode;
  if (place === 'whole' && !isRecord(value) && value !== undefined)
    throw new Problem('argument_not_object', { name: argument });
  const key =
    isRecord(value) &&
    !isOpen &&
    Object.keys(value).find((each) => !Object.hasOwn(properties as object, each));
  if (typeof key === 'string') throw new Problem('argument_key_unknown', { name: argument, key });
}

const STYLES = { simple: ['label', 'matrix'], form: ['spaceDelimited', 'pipeDelimited', 'deepObject'] };

/** Percent-encoded, in the parameter's style. */
function serialize(parameter: Parameter, value: unknown, usual: 'simple' | 'form'): string {
  const name = encode(parameter.name);
  const style = STYLES[usual].find((each) => each === parameter.style) ?? usual;
  // The values are encoded here, since the library leaves keys and nested values as they are.
  const options = {
    style: style as 'form',
    explode: parameter.explode ?? style === 'form',
    allowReserved: true,
  };
  if (parameter.style !== 'json' && isRecord(value))
    return serializeObjectParam(
      name,
      mapValues(
        mapKeys(value, (_, key) => encode(key)),
        encode,
      ),
      // In the other styles of a query, the library would write the object's keys as parameters.
      usual === 'form' && style !== 'form'
        ? { ...options, style: style === 'deepObject' ? style : 'form', explode: false }
        : options,
    );
  const items =
    Array.isArray(value) && parameter.style !== 'json'
      ? value
      : [parameter.style === 'json' ? JSON.stringify(value) : textOf(value)];
  return items.length
    ? serializeArrayParam(
        name,
        items.map(encode),
        style === 'deepObject' ? { ...options, explode: true } : options,
      )
    : '';
}
