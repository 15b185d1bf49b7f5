import { styleText } from 'node:util';
import { sumBy } from 'es-toolkit/math';
import { destination, type Level, pino } from 'pino';
import { stackOf } from './stack.js';

/** How many lines of one level are written in a second. The rest are counted. */
const LINES_PER_SECOND = 200;
const COLOURS = {
  trace: 'gray',
  debug: 'gray',
  info: 'green',
  warn: 'yellow',
  error: 'red',
  fatal: 'red',
} as const;

// Asynchronous and bounded, so that a reader who stalls or leaves costs us lines and nothing else.
const stdout = destination({ sync: false, maxLength: 1024 * 1024 }).on('error', () => {});
const linesThisSecond = new Map<number, number>();

/** Readable lines in a terminal, JSON lines anywhere else. Pass `node` and `service` by name. */
export const log = pino(
  {
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    hooks: {
      logMethod(args, write, level) {
        if (linesThisSecond.size === 0) setTimeout(endSecond, 1000).unref();
        const lines = (linesThisSecond.get(level) ?? 0) + 1;
        linesThisSecond.set(level, lines);
        if (lines <= LINES_PER_SECOND) write.apply(this, args);
      },
    },
  },
  { write: (line) => void stdout.write(process.stdout.isTTY ? readable(line) : line) },
);

function endSecond(): void {
  const omitted = sumBy([...linesThisSecond.values()], (lines) => Math.max(0, lines - LINES_PER_SECOND));
  linesThisSecond.clear();
  if (omitted) log.warn({ omitted }, `${omitted} lines of the last second were left out`);
}

function readable(line: string): string {
  const { time, level, msg, node, service, stack } = JSON.parse(line) as Record<string, string> & {
    level: Level;
    time: string;
  };
  const clock = styleText('gray', new Date(time).toTimeString().slice(0, 8));
  const subject = [node, service]
    .filter(Boolean)
    .map((name) => `[${name}] `)
    .join('');
  const text = `${subject}${msg}`.replace(/\p{Cc}/gu, ' ');
  return `${clock} ${styleText(COLOURS[level], level.padEnd(5))} ${text}\n${stack ? `${stack}\n` : ''}`;
}

/** Logs a failure that nobody expected, with its stack. */
export function logError(doing: string, error: unknown): void {
  log.error({ stack: stackOf(error) }, `${doing} failed`);
}

/** Tells the person who started us something that they need at any log level, such as a link. */
export function announce(text: string): void {
  const line = { level: 'info', time: new Date().toISOString(), msg: text };
  stdout.write(process.stdout.isTTY ? `\n  ${styleText('bold', text)}\n\n` : `${JSON.stringify(line)}\n`);
}
