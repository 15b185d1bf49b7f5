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

/** Notices when the files of a service's code no longer hold what they held when it was made. */
export class SourceWatcher {
  private readonly digests: Map<string, string | null>;
  private readonly watched: Set<string>;
  private readonly onEvent = debounce(() => this.hasChanged && this.onChange(), SETTLE_MS);

  constructor(
    private readonly findSources: () => string[],
    private readonly onChange: () => void,
  ) {
    const paths = findSources();
    this.digests = new Map(paths.map((path) => [path, digestOf(path)]));
    // A folder changes when a file that the code was missing is put into it.
    this.watched = new Set([...paths, ...paths.map((path) => dirname(path))]);
    for (const path of this.watched) watchFile(path, { interval: POLL_MS, persistent: false }, this.onEvent);
  }

  /** A file that is gone is no change, since the code that runs is better than none. */
  get hasChanged(): boolean {
    return this.findSources().some((path) => {
      const digest = digestOf(path);
      return digest !== null && digest !== this.digests.get(path);
    });
  }

  stop(): void {
    for (const path of this.watched) unwatchFile(path, this.onEvent);
    this.onEvent.cancel();
  }
}
