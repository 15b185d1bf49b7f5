import { type ChildProcess, fork } from 'node:child_process';
import { pick } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { messageOf } from '../errors/problem.js';
import { limits } from '../settings/limits.js';
import { packagePath } from '../settings/product.js';
import type { Answer, Order } from './serve.js';

const IDLE_MS = 30_000;
/** A process times its own job. This much more is allowed for its start, and then it counts as stuck. */
const START_MS = 30_000;
/** The rest of a process's memory is for Node itself, and for what it receives. */
const HEAP_MIB = (limits.sandboxBytes / 2 ** 20) * (2 / 3);

const isUnbundled = import.meta.filename?.startsWith(packagePath('build'));
const SCRIPT = packagePath(isUnbundled ? 'build/app/sandbox.js' : 'dist/sandbox.js');

const failed = (reason: unknown): Answer => ({ problem: ['sandbox_failed', { reason: messageOf(reason) }] });

/** Node exits with a code below 128 only for errors of its own. V8 and the watchdog end it with a signal, or on Windows with a high code. */
const isOutOfMemory = (code: number | null): boolean => code === null || code >= 128;

const idle = new Set<SandboxProcess>();

/** A child process that runs one job at a time. It is no worker thread, since a fatal V8 error there ends the gateway too. */
export class SandboxProcess {
  private readonly child: ChildProcess = fork(SCRIPT, [], {
    execArgv: [`--max-old-space-size=${HEAP_MIB}`],
    // It gets none of the gateway's secrets. Two of these say where `~` is in a pasted config, and some builds of Node need the third.
    env: pick(process.env, ['HOME', 'USERPROFILE', 'LD_LIBRARY_PATH']),
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  });
  private timer?: NodeJS.Timeout;
  private settle?: (answer: Answer) => void;

  private constructor() {
    this.child
      .on('message', (answer: Answer) => (answer.isSpent ? this.end(answer) : this.rest(answer)))
      .on('error', (error) => this.end(failed(error)))
      .on('exit', (code) => this.end(isOutOfMemory(code) ? { passed: 'memory' } : failed(`exit ${code}`)));
    // Only the timer of a running job keeps the gateway alive.
    this.child.unref();
    this.child.channel?.unref();
  }

  /** Takes the process that was used last, so that any others reach the end of their idle time. */
  static async run(order: Order): Promise<Answer> {
    const [error, taken] = attempt(() => [...idle].at(-1) ?? new SandboxProcess());
    if (!taken) return failed(error);
    idle.delete(taken);
    return taken.send(order);
  }

  send(order: Order): Promise<Answer> {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end(failed('no answer')), order.timeoutMs + START_MS);
    return new Promise((resolve) => {
      this.settle = resolve;
      // A process that could not be started has no channel, and reports an error instead.
      if (this.child.connected) this.child.send(order);
    });
  }

  private rest(answer: Answer): void {
    if (this.child.killed) return;
    this.finish(answer);
    this.timer = setTimeout(() => this.end({ passed: 'time' }), IDLE_MS).unref();
    idle.add(this);
  }

  private end(answer: Answer): void {
    this.finish(answer);
    idle.delete(this);
    this.child.kill('SIGKILL');
  }

  private finish(answer: Answer): void {
    clearTimeout(this.timer);
    this.settle?.(answer);
    this.settle = undefined;
  }
}
