// Whatever a person pastes to add a service: a config, a URL, a command line, an OpenAPI document, or the text of a README.
import { isDeepStrictEqual } from 'node:util';
import { omit, pick } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { phrase } from '../../contracts/language.js';
import { looksLikeOpenApi } from '../../contracts/pasted.js';
import { editSchema } from '../../engine/upstream/definition.js';
import { type Outline, readOutline } from '../../engine/upstream/openapi/outline.js';
import { invalidInput, Problem } from '../../platform/errors/problem.js';
import { assertSizes } from '../../platform/http/sizes.js';
import { limits } from '../../platform/settings/limits.js';
import type { Environment } from '../../platform/settings/settings.js';
import { withoutInvisible } from '../../platform/text.js';
import { entriesInLines } from './command-line.js';
import { type Config, parseConfig } from './config.js';
import { CURL, entriesInCurl } from './curl.js';
import { serviceForDocument } from './openapi-service.js';

export type Paste = Pick<Config, 'services' | 'addresses' | 'problems' | 'warnings' | 'ignoredSections'>;

const MAX_BLOCKS = 200;
const FENCE = /^[ \t]*(?:\d+\. |[-*] )?(?:```|~~~).*$/m;
/** A string comes first, so that what is inside it is left alone. */
const LEFT_OUT =
  /"[^"\n]{0,100}"\s*:\s*\{\s*(?:\.{3}|…)\s*\},?|("(?:[^"\\\n]|\\.)*"?)|(?:\/\/|#).*|\/\*[^]*?(?:\*\/|$)|(?:\.{3}|…)[^\n"{}[\],]*,?/g;

/**
 * Of a README's blocks, only those of the surest kind count, since the others are mostly examples of calls and steps of
 * an installation. Several services may have one name: they are ways to run the same server.
 * @throws Problem
 */
export function readPaste(given: string, variables: Environment): Paste {
  const context = { variables, mayWait: true };
  const read = (text: string): [Problem, null] | [null, Config] =>
    attempt<Config, Problem>(() => parseConfig(text, context));
  const configOf = ({ name, entry }: { name: string; entry: unknown }): Config =>
    parseConfig(JSON.stringify({ mcpServers: { [name]: entry } }), context);
  const text = withoutPageMarks(given);
  const fenced = text.split(FENCE).filter((_, index) => index % 2);
  // A command's body may hold anything, such as a fence or a document.
  const blocks = fenced.length && !startsWithCurl(text) ? fenced.slice(0, MAX_BLOCKS) : [text];
  // In a README, curl mostly installs something, so it counts only where nothing else is found.
  if (text.length <= limits.readmeCharacters && blocks.every(startsWithCurl))
    return merge(blocks.flatMap(entriesInCurl).slice(0, MAX_BLOCKS).map(configOf));

  const unfenced = /^\s*```/.test(given) ? given.trim().replace(/^.*\r?\n|\n```$/g, '') : given;
  const document =
    looksLikeOpenApi(given) && attempt<Outline, Problem>(() => readOutline({ text: unfenced }));
  if (document && document[1])
    return { ...merge([]), services: [serviceForDocument(document[1], { text: unfenced })] };
  const [error, whole] = read(given);
  if (document && !/mcpServers/.test(given)) throw document[0];
  if (
    whole?.entries.length &&
    (fenced.length <= 1 || whole.section?.length) &&
    !(fenced.length > 1 && /mcp_pipe\.py/.test(text))
  )
    return whole;
  if (text.length > limits.readmeCharacters) return found(whole, error);

  const jsons = fenced.length ? blocks : objectsIn(text);
  const attempts = jsons.map((block) => {
    const asWritten = read(block);
    return asWritten[1] ? asWritten : read(withoutGaps(block));
  });
  const configs = attempts.flatMap(([, config]) =>
    config && config.entries.length + config.addresses.length ? config : [],
  );
  const lines = entriesInLines(blocks.join('\n')).slice(0, MAX_BLOCKS);
  // A config that is broken is named, and not passed over for a line beside it.
  const broken = attempts.find(
    ([problem], index) => problem && /"(mcpServers|servers|command)"/.test(jsons[index] ?? ''),
  )?.[0];
  const best = [
    configs.filter(({ entries, addresses }) => addresses.length || entries.some(({ at }) => at.length > 1)),
    lines.filter(({ isCertain }) => isCertain).map(configOf),
    configs.filter(({ services }) => services.length),
    broken ? [] : lines.map(configOf),
  ].find(({ length }) => length);
  // A config beside `mcp_pipe.py` lists what that runs, so dialling in is offered before it.
  if (best) return merge([...lines.filter(({ isPiped }) => isPiped).map(configOf), ...best]);
  const requests = blocks.filter((block) => CURL.test(block) && !/\| *(sudo +)?(ba|z)?sh\b/.test(block));
  if (requests.length && !broken)
    return merge(requests.flatMap(entriesInCurl).slice(0, MAX_BLOCKS).map(configOf));
  return found(whole, broken ?? (/^\s*[[{"“]|mcp_servers|^mcpServers:/.test(blocks[0] ?? '') ? error : null));
}

const startsWithCurl = (block: string): boolean => block.replace(/^\s*(#.*\s*)*/, '').search(CURL) === 0;

/** Takes out what copying from a page or a mail puts in. The same characters inside a command's values stay. */
function withoutPageMarks(given: string): string {
  const text = withoutInvisible(given.replace(/\r\n?/g, '\n'));
  const isCommand = startsWithCurl(text);
  const unquoted = isCommand && !/^>\s+-/m.test(text) ? text : text.replace(/^> ?/gm, '');
  return isCommand && !/(curl|\s-[\w-]+|[\\^`]\n|^ +)\u00a0|\u00a0(--?[a-z]|\\$)|^\u00a0{2}/im.test(text)
    ? unquoted
    : unquoted.replaceAll('\u00a0', ' ');
}

export type PlainProblem = Pick<Problem, 'code' | 'params' | 'field'>;

/** `readPaste` as a job of the sandbox, whose result travels as JSON. Its services are held to the sizes of a request. */
export function readPlainPaste(
  text: string,
  variables: Environment,
): Omit<Paste, 'problems' | 'warnings'> & Record<'problems' | 'warnings', PlainProblem[]> {
  const { services, addresses, ignoredSections, problems, warnings } = readPaste(text, variables);
  const plain = (problem: Problem): PlainProblem => pick(problem, ['code', 'params', 'field']);
  const fitting = services.filter(({ name, definition }) => {
    const [problem] = attempt<void, Problem>(() => assertSizes(definition, editSchema()));
    if (problem)
      problems.push(
        invalidInput(
          phrase('{path}: {reason}', { path: problem.field ?? '', reason: problem.toPhrase() }),
          name,
        ),
      );
    return !problem;
  });
  return {
    services: fitting.map((service) => omit(service, ['warnings'])),
    addresses,
    ignoredSections,
    problems: problems.map(plain),
    warnings: warnings.map(plain),
  };
}

function found(config: Config | null, error: Problem | null): Paste {
  if (config && config.addresses.length + config.problems.length + config.warnings.length > 0) return config;
  throw (config ? null : error) ?? new Problem('config_without_services', {}, 'text');
}

/** Of a page that was copied without its fences, each object that starts and ends at the margin. */
function objectsIn(text: string): string[] {
  const objects = text.split(/(?=^\{ *$)/m).flatMap((part) => /^\{ *\n[^]*?\n\}/.exec(part)?.[0] ?? []);
  return objects.length && /^[^\s{}"/#.…]/m.test(text) ? objects.slice(0, MAX_BLOCKS) : [text];
}

/** The JSON within prose, without its comments and its `...` for "whatever else you have". */
function withoutGaps(block: string): string {
  const start = block.search(/^[ \t]*(\{|"[^"\n]+"[ \t]*:)/m);
  if (start < 0) return block;
  // Blank lines keep an error's line number right.
  const json =
    block.slice(0, start).replace(/.+/g, '') + block.slice(start, block.lastIndexOf('}') + 1 || undefined);
  return json.replace(LEFT_OUT, '$1').replace(/([}\]"])(?=[ \t]*\n\s*")/g, '$1,');
}

function merge(configs: Config[]): Paste {
  const services = configs.flatMap((config) => config.services);
  return {
    services: services.filter(
      ({ definition }, index) =>
        services.findIndex((other) => isDeepStrictEqual(other.definition, definition)) === index,
    ),
    addresses: [...new Set(configs.flatMap(({ addresses }) => addresses))],
    problems: configs.flatMap(({ problems }) => problems),
    warnings: configs.flatMap(({ warnings }) => warnings),
    ignoredSections: [...new Set(configs.flatMap(({ ignoredSections }) => ignoredSections))],
  };
}
