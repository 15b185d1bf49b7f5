import type { ChildProcess } from 'node:child_process';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { codeOf } from '../../../../platform/errors/problem.js';
import { log } from '../../../../platform/logging/log.js';
import { putInJob } from './windows-job.js';

/** How long a program has to end by itself after its stdin has closed, and again after SIGTERM. */
const EXIT_WAIT_MS = 2000;
const isWindows = process.platform === 'win32';

/**
 * Waits for the end of its stdin, which comes when the gateway dies in any way, and then ends the group. It asks every
 * tenth of a second whether the group is still there, so it never signals an id that has passed to another process.
 */
const WATCHDOG = `pause() { for _ in 1 2 3 4 5 6 7 8 9 10; do command -p sleep 0.1; kill -s 0 -- "-$1" || exit; done; }
read -r _; pause "$1"; kill -s TERM -- "-$1"; pause "$1"; kill -s KILL -- "-$1"`;

const living = new Set<ProcessGroup>();
process.on('exit', () => {
  for (const group of living) group.signal('SIGKILL');
});

/** A child with all that it starts. Signalling only the child would leave the server behind `npx` running. */
export class ProcessGroup {
  readonly leader: ChildProcess;
  readonly program: string;
  private readonly watchdog?: ChildProcess;
  private readonly killJob?: () => void;
  private stopped?: Promise<void>;

  /** A program that is still saving its files, or holds its port, must be gone before the same one starts again. */
  static async predecessorsGone([program]: string[]): Promise<void> {
    // A service's old program is told to stop in the same turn as its new one is told to start.
    await nextTurn();
    await Promise.all([...living].flatMap((group) => (group.program === program && group.stopped) || []));
  }

  constructor(
    [program, ...args]: [string, ...string[]],
    options: { cwd?: string; env: Record<string, string> },
  ) {
    this.program = program;
    this.leader = spawn(program, args, { ...options, detached: !isWindows, windowsHide: true });
    living.add(this);
    if (!this.leader.pid) return;
    if (isWindows) {
      this.killJob = putInJob(this.leader, this.leader.pid);
      return;
    }
    this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'switchboard-watchdog', `${this.leader.pid}`], {
      detached: true,
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', (error) =>
      log.warn(`A program may outlive a crash, since /bin/sh cannot run (${codeOf(error)})`),
    );
  }

  /** Asks by closing stdin, then with SIGTERM, and then kills what is left. */
  stop(): Promise<void> {
    return (this.stopped ??= (async () => {
      const { leader } = this;
      leader.stdin?.end();
      await waitWhile(() => Boolean(leader.pid) && leader.exitCode === null && leader.signalCode === null);
      if (this.signal('SIGTERM')) await waitWhile(() => this.signal(0));
      this.signal('SIGKILL');
      this.watchdog?.kill('SIGKILL');
      living.delete(this);
    })());
  }

  /** @returns whether any process was there to receive it */
  signal(signal: NodeJS.Signals | 0): boolean {
    const { pid } = this.leader;
    if (!pid) return false;
    if (this.killJob) {
      if (signal) this.killJob();
      return false;
    }
    try {
      return process.kill(-pid, signal);
    } catch {
      return false;
    }
  }
}

async function waitWhile(isAlive: () => boolean): Promise<void> {
  for (const deadline = performance.now() + EXIT_WAIT_MS; isAlive() && performance.now() < deadline;)
    await sleep(25);
}
