// Reads the memory of a process and of all that it has started.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { groupBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';

/** Gives the processes below one, without `ps` itself. */
export function descendants(of = process.pid) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,comm='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , name]) => name !== 'ps');
  const below = (pid) =>
    rows
      .filter(([, parent]) => parent === pid)
      .flatMap(([child, , name]) => [{ pid: child, name }, ...below(child)]);
  return below(`${of}`);
}

function mappingsOf(pid) {
  return readFileSync(`/proc/${pid}/smaps`, 'utf8')
    .split(/^(?=[\da-f]+-)/m)
    .map((text) => {
      const [, , offset, , inode] = text.split(/\s+/);
      const mb = (field) => Number(new RegExp(`^${field}: +(\\d+)`, 'm').exec(text)[1]) / 1024;
      return { part: `${inode} ${offset}`, own: mb('Anonymous'), shared: mb('Rss') - mb('Anonymous') };
    });
}

/**
 * `resident` adds up the processes. `once` counts each part of a file, such as Node's program, only for the process that
 * has most of it. PSS would also share those pages with the benchmark itself.
 */
export function memoryOf(pids) {
  const mappings = pids.flatMap(mappingsOf);
  const own = sumBy(mappings, (each) => each.own);
  const parts = Object.values(groupBy(mappings, ({ part }) => part));
  return {
    resident: own + sumBy(mappings, ({ shared }) => shared),
    once: own + sumBy(parts, (copies) => Math.max(...copies.map(({ shared }) => shared))),
  };
}

export const memoryOfTree = (pid) => memoryOf([pid, ...descendants(pid).map((child) => child.pid)]);
