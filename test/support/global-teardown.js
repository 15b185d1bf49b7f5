import { rmSync } from 'node:fs';

export default async function tearDown() {
  await globalThis.stopSharedPostgres?.();
  rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true, maxRetries: 3 });
}
