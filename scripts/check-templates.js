// Installs the program of each template, and lists its tools with made-up values and no network.
// It needs a built gateway, and Linux with unshare. Install scripts are not run.
import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import '../build/app/drivers.js';
import { translator } from '../build/contracts/language.js';
import { programDriver } from '../build/engine/upstream/drivers/program/program-driver.js';
import { fillNeeds, needsOf } from '../build/engine/upstream/needs/needs.js';
import { readPaste } from '../build/features/config-files/paste.js';
import { shippedTemplates } from '../build/features/discover/templates.js';

async function check({ text, tools, rules = {}, check: claim }, folder) {
  const [{ definition: draft }] = readPaste(text, process.env).services;
  const madeUp = ({ label, isSecret }) =>
    isSecret ? 'made-up-key' : /address/.test(label) ? 'http://127.0.0.1:9' : folder;
  const values = Object.fromEntries(needsOf(draft).map((need) => [need.id, need.default ?? madeUp(need)]));
  const {
    args: [, pinned, ...args],
    env,
  } = fillNeeds(draft, values);
  execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--silent', pinned]);

  const installed = join(folder, 'node_modules', pinned.replace(/@[^@]+$/, ''));
  const { bin } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  const script = join(installed, Object.values(bin)[0]);
  const client = programDriver.createClient(
    { command: 'unshare', args: ['-rn', process.execPath, script, ...args], env: { ...env, HOME: folder } },
    { connectTimeoutMs: 15_000, events: new EventEmitter() },
  );
  const listed = await client.readCatalog().then(
    (catalog) => catalog.tools.map(({ name }) => name),
    () => undefined,
  );
  await client.close();

  if (Boolean(listed) !== (claim === 'started'))
    throw new Error(`it ${listed ? 'starts' : 'does not start'}, but is marked "${claim}"`);
  const named = [...tools, ...Object.keys(rules).filter((name) => name !== '*')];
  const source =
    listed ??
    execFileSync('grep', ['-rhoF', ...named.flatMap((name) => ['-e', name]), installed])
      .toString()
      .split('\n');
  const absent = named.filter((name) => !source.includes(name));
  if (absent.length) throw new Error(`it lacks ${absent.join(', ')}`);
  return listed
    ? `started, with ${tools.length} of its ${listed.length} tools selected`
    : 'does not start alone, and its source names the selected tools';
}

const scratch = mkdtempSync(join(tmpdir(), 'switchboard-templates-'));
for (const template of shippedTemplates(translator('en'), scratch).filter(({ runsProgram }) => runsProgram)) {
  const outcome = await check(template, mkdtempSync(join(scratch, 'program-'))).catch((error) => {
    process.exitCode = 1;
    return `FAILED: ${error.message}`;
  });
  console.log(`${template.id}: ${outcome}`);
}
rmSync(scratch, { recursive: true });
