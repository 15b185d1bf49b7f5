// Holds the shape of the code. docs/architecture.md gives the rules.
import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import { readSources } from './sources.js';

const DASHBOARD = 'apps/dashboard/src';
/** From the top down. */
const LAYERS = ['cli', 'app', 'features', 'fronts', 'engine', 'platform', 'contracts', 'simulator'];
/** It holds every node of every user, so a controller must go through a service, which knows who is asking. */
const MIRROR = 'src/engine/state/registry';
/** Only this file may import a `*-driver` file. Nothing may import the other files in a driver's folder from outside. */
const DRIVER_LIST = 'src/app/drivers';
/** The rest of the dashboard imports only this folder's index, which lists the kinds. */
const KINDS = `${DASHBOARD}/features/services/kinds/`;

const driverFolderOf = (path) => /^src\/engine\/upstream\/drivers\/[^/]+\//.exec(path)?.[0];
const withoutExtension = (path) => path.replace(/\.(tsx?|js)$/, '');
const layerOf = (path) => (path.startsWith('src/') ? path.split('/')[1] : undefined);

function dashboardFault(file, target) {
  if (!target.startsWith(DASHBOARD)) return layerOf(target) !== 'contracts' && 'reaches outside contracts/';
  if (target.startsWith(`${DASHBOARD}/pages/`)) return 'reaches into a page';
  return target.startsWith(KINDS) && !file.startsWith(KINDS) && 'reaches into a kind of service';
}

function importFault(file, target) {
  const [from, to] = [layerOf(file), layerOf(target)];
  if (file.startsWith(DASHBOARD)) return dashboardFault(file, target);
  if (LAYERS.indexOf(to) < LAYERS.indexOf(from)) return 'points up';
  if (to === 'simulator' && !['cli', 'simulator'].includes(from))
    return 'makes the simulator a part of the gateway';
  const isDriver = target.endsWith('-driver');
  const folder = driverFolderOf(target);
  if ((folder ? folder !== driverFolderOf(file) : isDriver) && !(isDriver && file === DRIVER_LIST))
    return 'reaches into a driver';
  return file.endsWith('.controller') && target === MIRROR && "gives a controller the engine's mirror";
}

/** The two files or folders, side by side in one folder, that an import leads from and to. */
function siblingsOf(file, target) {
  const [from, to] = [file.split('/'), target.split('/')];
  const depth = from.findIndex((name, index) => name !== to[index]) + 1;
  return [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')];
}

function circlesIn(edges) {
  const circles = [];
  const done = new Set();
  function visit(name, trail) {
    if (trail.includes(name)) circles.push([...trail.slice(trail.indexOf(name)), name]);
    else if (!done.has(name)) {
      for (const next of edges.get(name) ?? []) visit(next, [...trail, name]);
      done.add(name);
    }
  }
  for (const name of edges.keys()) visit(name, []);
  return circles;
}

/** @param sources the text of each file, by its path from the root */
export function faultsIn(sources) {
  const faults = [];
  const edges = new Map();
  for (const [path, source] of Object.entries(sources)) {
    const file = withoutExtension(path);
    if (layerOf(file) && !LAYERS.includes(layerOf(file))) faults.push(`${path} is in no layer`);
    if (layerOf(file) && source.includes('forwardRef')) faults.push(`${path} uses forwardRef`);
    for (const { fileName } of ts.preProcessFile(source).importedFiles) {
      if (!fileName.startsWith('.')) continue;
      const target = withoutExtension(posix.join(posix.dirname(path), fileName));
      const fault = importFault(file, target);
      if (fault) faults.push(`${path}: the import of ${fileName} ${fault}`);
      const [from, to] = siblingsOf(file, target);
      edges.set(from, (edges.get(from) ?? new Set()).add(to));
    }
  }
  return [...faults, ...circlesIn(edges).map((circle) => `A circle: ${circle.join(' → ')}`)];
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const faults = faultsIn(readSources());
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length ? 1 : 0;
}
