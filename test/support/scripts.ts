import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from './basics.js';

/** Saves as many editors do, by renaming a new file. Each can be run, so that it can stand in for a program. */
export function save(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}~`, text, { mode: 0o755 });
  renameSync(`${path}~`, path);
}

/** A new folder with these files. The folder above it is new too, and so holds nothing else. */
export function project(files: Record<string, string>) {
  const folder = join(scratchFolder(), 'project');
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) save(join(folder, name), text);
  return folder;
}

/**
 * An MCP server for Node, whose tools are `run` and one that has this name. `run` answers with that name and its pid. It
 * prints the argument `print`, and waits for the file `gate`. Each start and call is noted in the file `$JOURNAL`.
 */
export const serverScript = (name) => `
import { appendFileSync, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const note = (what) => process.env.JOURNAL && appendFileSync(process.env.JOURNAL, what + ' ${name}\\n');
note('start');
createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = {};
  if (method === 'initialize')
    result = { protocolVersion: '2024-11-05', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } };
  if (method === 'tools/list')
    result = { tools: ['run', '${name}'].map((name) => ({ name, inputSchema: { type: 'object' } })) };
  if (method === 'tools/call') {
    const { gate, print, stream = 'stdout' } = params.arguments ?? {};
    note('call');
    if (print) process[stream].write(print);
    while (gate && !existsSync(gate)) await sleep(20);
    note('end');
    result = { content: [{ type: 'text', text: '${name} ' + process.pid }] };
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
`;

/** What Python prints when this script cannot import a module. */
export const importError = (script, module) => `Traceback (most recent call last):
  File "${script}", line 2, in <module>
    import ${module}
ModuleNotFoundError: No module named '${module}'
`;

/** Stands in for a Python that lacks a module. */
export const pythonWithout = (module) =>
  `#!/bin/sh\ncat >&2 <<END\n${importError('$1', module)}END\nexit 1\n`;
