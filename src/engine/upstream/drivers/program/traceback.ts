// Reads why a script ended from what its interpreter printed last.
import { basename } from 'node:path';
import { Problem } from '../../../../platform/errors/problem.js';
import type { ProgramConfig } from './launch.js';
import { explainMissingModule } from './missing-module.js';
import type { Launch } from './python.js';

/** The second form is that of `python -m`. */
const NO_MODULE = /(?:^ModuleNotFoundError|python[\d.]*(?:\.exe)?): No module named '?([^\s';]+)/i;
const NO_SCRIPT = /: can't open file '(.+)': \[Errno 2\]/;
const PYTHON_FRAME = /^ {2}File "(.+)", line (\d+)/;
const PYTHON_ERROR = /^[\p{L}_][\p{L}\w.]*(:|$)/u;
const NOT_THE_OWNERS =
  /^<|[\\/](node_modules|(site|dist)-packages|lib[\\/]python[\d.]+|python\d+[\\/]lib)[\\/]/i;
const NODE_PLACE = /^(\S.*\.[cm]?[jt]s):(\d+)$/;
const SYNTAX_ERROR = /^(Syntax|Indentation|Tab)Error\b/;

/** @param lines the end of its stderr, with secrets masked */
export function explainTraceback(
  lines: string[],
  config: ProgramConfig,
  launch: Launch,
): Problem | undefined {
  const [, missing] = NO_SCRIPT.exec(lines.at(-1) ?? '') ?? [];
  if (missing) return new Problem('script_not_found', { path: missing });
  // One error may lead to another, and the last is why it ended. Those in a group stand behind a bar.
  const plain = lines.map((line) => line.replace(/^ +\| /, ''));
  const last = plain.slice(
    Math.max(
      plain.findLastIndex((line) => line.startsWith('Traceback (')),
      0,
    ),
  );
  const frames = last
    .map((line) => PYTHON_FRAME.exec(line) ?? NODE_PLACE.exec(line))
    .filter((each) => each !== null);
  const isPython = last.some((line) => PYTHON_FRAME.test(line));
  const reason = isPython
    ? last
        .slice(last.findLastIndex((line) => PYTHON_FRAME.test(line)))
        .find((line) => PYTHON_ERROR.test(line))
    : last.findLast((line) => SYNTAX_ERROR.test(line) || NO_MODULE.test(line));
  if (!reason) return undefined;

  const [, module] = NO_MODULE.exec(reason) ?? [];
  if (module) return explainMissingModule(module, config, launch);
  const [, path, line] = frames.findLast(([, file = '']) => !NOT_THE_OWNERS.test(file)) ?? [];
  if (!path || !line) return undefined;
  return new Problem(SYNTAX_ERROR.test(reason) ? 'script_invalid' : 'script_failed', {
    file: basename(path),
    line,
    reason,
  });
}
