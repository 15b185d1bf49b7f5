import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const remove = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

/** Ends the gateway that `borrowGateway` keeps in this folder. */
export function endLentGateway(folder) {
  try {
    process.kill(Number(readFileSync(join(folder, 'pid'), 'utf8')), 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
  remove(folder);
}

export default async function tearDown() {
  const scratch = process.env.TEST_SCRATCH;
  for (const name of readdirSync(scratch)) if (name.startsWith('lent-')) endLentGateway(join(scratch, name));
  await globalThis.stopSharedPostgres?.();
  remove(scratch);
}
