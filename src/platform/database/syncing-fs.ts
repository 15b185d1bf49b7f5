import { fdatasyncSync, fsyncSync } from 'node:fs';
import { NodeFS } from '@electric-sql/pglite/nodefs';

/** The parts of Emscripten that PGlite's types leave out. */
interface Emscripten {
  FS: { isDir(mode: number): boolean };
  NODEFS: {
    stream_ops: { fsync?(stream: { nfd: number; path: string; node: { mode: number } }): void };
    /** Turns Node's error into an errno for Postgres. */
    tryFSOperation(operation: () => void): void;
  };
}

/** PGlite's file system, with the `fsync` that Emscripten leaves out. Windows cannot sync a folder. */
export class SyncingFS extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push((module) => addSync(module as unknown as Emscripten));
    return { emscriptenOpts };
  }
}

function addSync({ FS, NODEFS }: Emscripten): void {
  NODEFS.stream_ops.fsync = ({ nfd, path, node }) =>
    NODEFS.tryFSOperation(() => {
      const isFolder = FS.isDir(node.mode);
      if (isFolder && process.platform === 'win32') return;
      // As in a native Postgres, the log is synced without its file's times, which spares the card a write for each commit.
      (!isFolder && path.includes('/pg_wal/') ? fdatasyncSync : fsyncSync)(nfd);
    });
}
