// Preloaded into a gateway, this is the disk under the embedded database's thread. It remembers what has not been synced,
// and a power cut then loses, reorders and tears that. POWER_CUT is JSON. `{ seed, after, countsOpening }` cuts after so
// many operations and ends the thread. `{ trigger }` loses everything once that file exists, and kills the process.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { BroadcastChannel, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { seededRandom } from './seeded-random.js';

const SECTOR = 512;
const real = { ...fs };
const { seed = 0, after = Infinity, countsOpening, trigger } = JSON.parse(process.env.POWER_CUT ?? '{}');
const random = seededRandom(seed);
/** The share of unsynced work that has reached the disk anyway. */
const survival = trigger ? 0 : [0, 0.2, 0.5, 0.9][seed % 4];
const survives = () => random() < survival;

/** By inode: a descriptor of our own, the size at the last sync, and the changes since. */
const dirtyFiles = new Map();
/** The changes to folders, oldest first. Each lasts once one of the inodes in `syncedBy` is synced. */
let entries = [];
let hasPower = true;
let operations = countsOpening ? 0 : -Infinity;
let stashed = 0;
const stash = `${workerData}-stash`;

const inodeOf = (path) => real.statSync(path).ino;

function read(descriptor, position, length) {
  const bytes = Buffer.alloc(Math.max(length, 0));
  return bytes.subarray(0, real.readSync(descriptor, bytes, 0, bytes.length, position));
}

const write = (descriptor, bytes, position) => real.writeSync(descriptor, bytes, 0, bytes.length, position);

const paths = new Map();

function dirtyFile(descriptor) {
  const { ino, size } = real.fstatSync(descriptor);
  if (!dirtyFiles.has(ino))
    dirtyFiles.set(ino, { own: real.openSync(paths.get(descriptor), 'r+'), size, changes: [] });
  return dirtyFiles.get(ino);
}

/** Keeps a file that is about to lose its name. @returns how to give it back */
function keep(path) {
  if (!real.existsSync(path)) return () => {};
  const kept = join(stash, String(stashed++));
  real.linkSync(path, kept);
  return () => real.existsSync(path) || real.renameSync(kept, path);
}

function truncate(descriptor, size) {
  const { own, changes } = dirtyFile(descriptor);
  changes.push({ position: size, before: read(own, size, real.fstatSync(own).size - size), size });
  real.ftruncateSync(own, size);
}

function sync(descriptor) {
  const { ino } = real.fstatSync(descriptor);
  if (dirtyFiles.has(ino)) {
    count();
    real.closeSync(dirtyFiles.get(ino).own);
    dirtyFiles.delete(ino);
  }
  entries = entries.filter(({ syncedBy }) => !syncedBy.includes(ino));
}

const layer = {
  openSync(path, flags, ...rest) {
    const truncates = typeof flags === 'number' && flags & fs.constants.O_TRUNC;
    const descriptor = real.openSync(path, truncates ? flags ^ fs.constants.O_TRUNC : flags, ...rest);
    paths.set(descriptor, path);
    if (truncates) truncate(descriptor, 0);
    return descriptor;
  },
  // Emscripten makes each file with this. Postgres relies on a new file's sync to cover its name, as file systems do.
  writeFileSync(path, ...rest) {
    count();
    real.writeFileSync(path, ...rest);
    entries.push({
      syncedBy: [dirname(path), path].map(inodeOf),
      undo: () => real.rmSync(path, { force: true }),
    });
  },
  writeSync(descriptor, buffer, offset, length, position) {
    if (descriptor > 2 && paths.has(descriptor)) {
      count();
      const { own, changes } = dirtyFile(descriptor);
      const bytes = Buffer.from(buffer.subarray(offset, offset + length));
      changes.push({ position, before: read(own, position, length), bytes });
    }
    return real.writeSync(descriptor, buffer, offset, length, position);
  },
  ftruncateSync: (descriptor, size) => (count(), truncate(descriptor, size)),
  truncateSync(path, size) {
    const descriptor = layer.openSync(path, 'r+');
    layer.ftruncateSync(descriptor, size);
    real.closeSync(descriptor);
  },
  unlinkSync(path) {
    count();
    const undo = keep(path);
    real.unlinkSync(path);
    entries.push({ syncedBy: [inodeOf(dirname(String(path)))], undo });
  },
  renameSync(from, to) {
    count();
    const giveBack = keep(to);
    real.renameSync(from, to);
    for (const [descriptor, path] of paths) if (path === from) paths.set(descriptor, to);
    const undo = () => (real.existsSync(to) && real.renameSync(to, from), giveBack());
    entries.push({ syncedBy: [inodeOf(dirname(to))], undo });
  },
  fsyncSync: sync,
  fdatasyncSync: sync,
};

function cut() {
  hasPower = false;
  for (const { own, size, changes } of dirtyFiles.values()) {
    for (const { position, before } of changes.toReversed()) write(own, before, position);
    real.ftruncateSync(own, size);
    const landed = changes.filter(survives).map((change) => ({ ...change, order: random() }));
    for (const { position, bytes, size: cutAt } of landed.toSorted((a, b) => a.order - b.order)) {
      if (!bytes) real.ftruncateSync(own, cutAt);
      else if (random() < 0.7) write(own, bytes, position);
      else
        for (let at = 0; at < bytes.length; at += SECTOR)
          if (random() < 0.5) write(own, bytes.subarray(at, at + SECTOR), position + at);
    }
  }
  for (const { undo } of entries.toReversed()) if (!survives()) undo();
  real.rmSync(stash, { recursive: true });
  if (trigger) process.kill(process.pid, 'SIGKILL');
  // oxlint-disable-next-line require-post-message-target-origin -- A BroadcastChannel takes no origin.
  new BroadcastChannel('power').postMessage('cut');
}

function count() {
  if (++operations > after) process.exit();
}

if (!isMainThread && typeof workerData === 'string' && process.env.POWER_CUT) {
  real.mkdirSync(stash, { recursive: true });
  for (const name of Object.keys(layer)) fs[name] = (...args) => (hasPower ? layer : real)[name](...args);
  syncBuiltinESMExports();
  const post = parentPort.postMessage.bind(parentPort);
  // The thread's only message says that the database is open.
  parentPort.postMessage = (message) => ((operations = Math.max(operations, 0)), post(message));
  // The power also goes after a clean stop.
  process.on('exit', cut);
  if (trigger) setInterval(() => real.existsSync(trigger) && cut(), 5).unref();
}
