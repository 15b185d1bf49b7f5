// The `requests` of a web service, as a person gives them.
import { z } from 'zod';
import { placeholdersIn } from '../../../contracts/placeholders.js';
import { METHODS, splitTarget } from '../../../contracts/web-request.js';
import { reason } from '../../../platform/errors/input-reason.js';
import { limits } from '../../../platform/settings/limits.js';
import { faultInExpression } from '../../json/jmespath.js';
import { fieldText } from '../field-text.js';
import { headerName, OWN_HEADERS } from './http-target.js';

const expression = z
  .string()
  .trim()
  .max(limits.selectCharacters)
  .refine(
    (text) => !text || !faultInExpression(text),
    reason(
      'This is not a JMESPath expression. A number or true goes in backticks, and a text in single quotes.',
    ),
  )
  .optional();

const hasPlaceholderInKey = (value: unknown): boolean =>
  typeof value === 'object' &&
  Object.entries(value ?? {}).some(
    ([key, item]) => placeholdersIn(key).length > 0 || hasPlaceholderInKey(item),
  );

export const parametersSchema = z
  .looseObject({
    properties: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
    required: z.array(z.string()).optional(),
  })
  .optional()
  .describe('A JSON Schema of its arguments.');

const requestSchema = z
  .strictObject({
    name: z.string().trim().min(1, reason('A name is needed.')).max(100),
    description: fieldText,
    method: z.string().toUpperCase().pipe(z.enum(METHODS)),
    path: fieldText
      .trim()
      .refine(
        (path) =>
          !/#|\p{Cc}/u.test(path) && !/^[a-z]+:\/\/|\\|(^|\/)(\.|%2e){2}(\/|$)/i.test(splitTarget(path)[0]),
        reason('A path is what follows the base URL, such as /weather. It has no host, no # and no "..".'),
      )
      .describe(
        'After the base URL. `{{arg.NAME}}` stands for an argument here, and in the values of the next three.',
      ),
    query: z.record(z.string(), z.unknown()).optional(),
    headers: z
      .record(headerName, fieldText.regex(/^\P{Cc}*$/u))
      .refine(
        (headers) =>
          !Object.keys(headers).some((name) => OWN_HEADERS.test(name)) &&
          !Object.entries(headers).some(
            ([name, text]) => /^content-type$/i.test(name) && placeholdersIn(text).length,
          ),
        reason(
          'Switchboard sets Host, Content-Length and their like itself, and Content-Type takes no argument.',
        ),
      )
      .optional(),
    body: z.unknown().optional().describe('JSON, unless the header Content-Type names a form or a text.'),
    isJson: z
      .boolean()
      .optional()
      .describe('Sends the body as JSON although Content-Type names a form, as curl does.'),
    parameters: parametersSchema,
    select: expression.describe('JMESPath: what is kept of a JSON answer.'),
    failsWhen: expression.describe('JMESPath: true for an answer that reports a failure.'),
  })
  .refine(
    ({ query, body }) => !hasPlaceholderInKey([query, body]),
    reason('An argument can stand in a value, but not in a name.'),
  )
  .meta({ id: 'WebRequest' });

export const requestsSchema = z.array(requestSchema).max(limits.catalogEntries);
