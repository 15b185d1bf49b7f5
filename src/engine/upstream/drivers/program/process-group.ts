import { type ChildProcess, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';

const PATIENCE_MS = 1000;
const isWindows = process.platform === 'win32';

const living = new Set<ProcessGroup>();
process.on('exit', () => {
  for (const group of living) group.signal('SIGKILL');
});

/** A child with all that it starts. Signalling only the child would leave the server behind `npx` running. */
export class ProcessGroup {
  readonly leader: ChildProcess;
  private stopped?: Promise<void>;

  constructor(
    [program, ...args]: [string, ...string[]],
    options: { cwd?: string; env: Record<string, string> },
  ) {
    this.leader = spawn(program, args, { ...options, detached: !isWindows, windowsHide: true });
    living.add(this);
  }

  /** Asks first by closing stdin and with SIGTERM, and then kills what is left. */
  stop(): Promise<void> {
    return (this.stopped ??= (async () => {
      this.leader.stdin?.end();
      const deadline = Date.now() + PATIENCE_MS;
      for (let isAlive = this.signal('SIGTERM'); isAlive && Date.now() < deadline; isAlive = this.signal(0))
        await sleep(25);
      this.signal('SIGKILL');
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
