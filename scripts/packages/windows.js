// Wraps a Node for Windows and the package into one zip file. Usage: windows.js FOLDER
import { execFileSync } from 'node:child_process';
import { createWriteStream, existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { refuse, releasePath, temporaryFolder } from './release.js';

const NEEDED = ['node.exe', 'npm.cmd', 'npx.cmd', 'node_modules/npm'];

const [given] = process.argv.slice(2);
if (!given) refuse('Name the folder of an unpacked Node for Windows x64: npm run package:windows -- FOLDER');
// npm runs a script in the checkout, wherever it was called from.
const node = resolve(process.env.INIT_CWD ?? '', given);
const missing = NEEDED.find((name) => !existsSync(join(node, name)));
if (missing) refuse(`${node} has no ${missing}: name the folder of an unpacked Node for Windows x64.`);

const app = temporaryFolder();
execFileSync(process.execPath, ['scripts/packages/app.js', app, 'win32', 'x64'], { stdio: 'inherit' });

const zip = new ZipFile();
function add(path, name) {
  if (!statSync(path).isDirectory()) return zip.addFile(path, name);
  for (const entry of readdirSync(path)) if (entry !== '.bin') add(join(path, entry), `${name}/${entry}`);
}
add('deploy/windows/Switchboard.cmd', 'Switchboard.cmd');
add(app, 'app');
for (const name of [...NEEDED, 'LICENSE'])
  if (existsSync(join(node, name))) add(join(node, name), `node/${name}`);
zip.end();

const file = releasePath('switchboard-windows-x64.zip');
await pipeline(zip.outputStream, createWriteStream(file));
console.log(file);
