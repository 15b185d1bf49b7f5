import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export const KEY = 'a-key-for-scripts';

/** Runs a `switchboard` command line on a free port, until `use` has finished with it. */
export async function whileRunning([program, ...args], env, use) {
  const child = spawn(program, [...args, '--port', '0'], {
    env: { PATH: process.env.PATH, SWITCHBOARD_API_KEY: KEY, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  try {
    let output = '';
    for await (const line of createInterface(child.stdout)) {
      output += `${line}\n`;
      const link = /running at (http[^"]+)/.exec(line)?.[1];
      if (link) return await use({ link, output, api: apiAt(new URL(link).origin) });
    }
    throw new Error(`It ended before it ran:\n${output}`);
  } finally {
    child.kill();
    await exited;
  }
}

const apiAt =
  (origin) =>
  async (method, path, body, headers = { authorization: `Bearer ${KEY}` }) => {
    const response = await fetch(`${origin}/api${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.status === 204 ? response.headers : response.json();
  };
