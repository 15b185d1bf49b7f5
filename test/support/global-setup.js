import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { programs } from './programs.js';

export default function setUp() {
  for (const [name, path] of Object.entries(programs)) {
    if (path) continue;
    if (process.env.REQUIRE_ALL_SUITES)
      throw new Error(`No suite may be skipped, and ${name} is not installed.`);
    console.warn(
      `\nSkipping the suites that need ${name}. Install it, for example with: apt-get install ${name}`,
    );
  }
  process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), 'switchboard-test-'));
  chmodSync(process.env.TEST_SCRATCH, 0o755);
}
