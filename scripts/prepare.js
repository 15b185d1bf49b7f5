// Builds the package. For a global install from git, npm runs this in a clone where it has installed no build tools.
import { execSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';

const isGlobalSetting = (name) => /^npm_config_(global|location|prefix)$/i.test(name);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isGlobalSetting(name)));
const npm = (args) => execSync(`npm ${args}`, { env, stdio: 'inherit' });

if (!existsSync('node_modules/esbuild')) npm('ci --include=dev --ignore-scripts');
// The compiler is incremental, and keeps the output of a source file that is gone.
rmSync('build', { recursive: true, force: true });
npm('run build');
