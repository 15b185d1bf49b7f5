// Writes files so that they outlast a power cut.
import { mkdir, open, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { codeOf } from './errors/problem.js';

/** A new or renamed entry lasts only once its folder is synced. Windows and some network drives cannot do that. */
export async function syncFolder(folder: string): Promise<void> {
  await sync(folder, 'r').catch((error: unknown) => {
    if (!/^(EACCES|EPERM|EISDIR|EINVAL|EBADF|ENOTSUP)$/.test(codeOf(error))) throw error;
  });
}

/** Syncs a folder and all that is in it. */
export async function syncTree(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    await (entry.isDirectory() ? syncTree(path) : sync(path, 'r+'));
  }
  await syncFolder(folder);
}

/** Makes a folder, and those above it, if they are missing. */
export async function makeFolder(folder: string, mode?: number): Promise<void> {
  const first = await mkdir(folder, { recursive: true, mode });
  for (let made = folder; first && made.length >= first.length; made = dirname(made))
    await syncFolder(dirname(made));
}

/** The file is afterwards either as it was or whole. Without a mode, an existing file keeps its own. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  await writeFileAtomic(path, text, { mode });
  await syncFolder(dirname(path));
}

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}
