import { type ChildProcess, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { codeOf } from '../../../../platform/errors/problem.js';
import { log } from '../../../../platform/logging/log.js';

const PATIENCE_MS = 1000;
const isWindows = process.platform === 'win32';

/**
 * Waits for the end of its stdin, which comes when the gateway dies in any way, and then ends the group. It asks every
 * tenth of a second whether the group is still there, so it never signals an id that has passed to another process.
 */
const WATCHDOG = `read -r _; kill -s TERM -- "-$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do command -p sleep 0.1; kill -s 0 -- "-$1" || exit; done; kill -s KILL -- "-$1"`;

const living = new Set<ProcessGroup>();
process.on('exit', () => {
  for (const group of living) group.signal('SIGKILL');
});

/** A child with all that it starts. Signalling only the child would leave the server behind `npx` running. */
export class ProcessGroup {
  readonly leader: ChildProcess;
  private readonly watchdog?: ChildProcess;
  private stopped?: Promise<void>;

  constructor(
    [program, ...args]: [string, ...string[]],
    options: { cwd?: string; env: Record<string, string> },
  ) {
    this.leader = spawn(program, args, { ...options, detached: !isWindows, windowsHide: true });
    living.add(this);
    // Windows itself ends the children of a process that dies.
    if (isWindows || !this.leader.pid) return;
    this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'switchboard-watchdog', `${this.leader.pid}`], {
      detached: true,
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', (error) =>
      log.warn(`A program may outlive a crash, since /bin/sh cannot run (${codeOf(error)})`),
    );
  }

  /** Asks first by closing stdin and with SIGTERM, and then kills what is left. */
  stop(): Promise<void> {
    return (this.stopped ??= (async () => {
      this.leader.stdin?.end();
      const deadline = performance.now() + PATIENCE_MS;
      for (
        let isAlive = this.signal('SIGTERM');
        isAlive && performance.now() < deadline;
        isAlive = this.signal(0)
      )
        await sleep(25);
      this.signal('SIGKILL');
      this.watchdog?.kill('SIGKILL');
      living.delete(this);
    })());
  }

  /** @returns whether any process was there to receive it */
  signal(signal: NodeJS.Signals | 0): boolean {
    const { pid, exitCode } = this.leader;
    if (!pid) return false;
    if (isWindows) {
      if (signal && exitCode === null)
        spawnSync('taskkill', ['/pid', `${pid}`, '/t', '/f'], { windowsHide: true });
      return false;
    }
    try {
      return process.kill(-pid, signal);
    } catch {
      return false;
    }
  }
}
