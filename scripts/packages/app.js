// Installs the package into a folder, for a system that may be another than this one. Usage: app.js FOLDER OS ARCH
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { npm, pack, temporaryFolder } from './release.js';

const [folder, os, arch] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
execFileSync('tar', ['-xzf', pack(temporaryFolder()), '-C', folder, '--strip-components=1']);
copyFileSync('package-lock.json', join(folder, 'package-lock.json'));
// A builder of images may name no processor, and has its own name for x64.
const cpu = arch === 'amd64' ? 'x64' : arch || process.arch;
npm(['ci', '--omit=dev', '--ignore-scripts', '--workspaces=false', `--os=${os}`, `--cpu=${cpu}`], folder);
