import { hash } from 'node:crypto';
import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import { dirname } from 'node:path';
import { debounce } from 'es-toolkit/function';
import { attempt } from 'es-toolkit/util';

/** Polling sees what file events miss: an editor that saves by renaming, and a mount in a container. */
const POLL_MS = 500;
/** An editor may save several files, or one file in several steps. */
const SETTLE_MS = 200;

const digestOf = (path: string): string | null => attempt(() => hash('sha1', readFileSync(path)))[1];
const digestsOf = (paths: string[]): Map<string, string | null> =>
  new Map(paths.map((path) => [path, digestOf(path)]));

/** Notices when the files of a service's code no longer hold what they held when it was made. */
export class SourceWatcher {
  private digests: Map<string, string | null>;
  private isIgnoring = false;
  private readonly watched: Set<string>;
  private readonly onEvent = debounce(
    () => !this.isIgnoring && this.hasChanged && this.onChange(),
    SETTLE_MS,
  );

  constructor(
    private readonly findSources: () => string[],
    private readonly onChange: () => void,
  ) {
    const paths = findSources();
    this.digests = digestsOf(paths);
    // A folder changes when a file that the code was missing is put into it.
    this.watched = new Set([...paths, ...paths.map((path) => dirname(path))]);
    for (const path of this.watched) watchFile(path, { interval: POLL_MS, persistent: false }, this.onEvent);
  }

  get isEmpty(): boolean {
    return this.watched.size === 0;
  }

  /** A file that is gone is no change, since the code that runs is better than none. */
  get hasChanged(): boolean {
    return this.findSources().some((path) => {
      const digest = digestOf(path);
      return digest !== null && digest !== this.digests.get(path);
    });
  }

  /** Takes whatever the files hold when this work has ended for the code that runs. */
  async ignoreDuring(work: Promise<unknown>): Promise<void> {
    this.isIgnoring = true;
    await work;
    this.digests = digestsOf(this.findSources());
    this.isIgnoring = false;
  }

  stop(): void {
    for (const path of this.watched) unwatchFile(path, this.onEvent);
    this.onEvent.cancel();
  }
}
