// Builds the package. For a global install from git, npm runs this in a clone where it has installed no build tools.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const isGlobalSetting = (name) => /^npm_config_(global|location|prefix)$/i.test(name);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isGlobalSetting(name)));
const npm = (args) => execSync(`npm ${args}`, { env, stdio: 'inherit' });

if (!existsSync('node_modules/@nestjs/cli')) npm('ci --include=dev --ignore-scripts');
npm('run build');
