import { rmSync } from 'node:fs';

export default () => rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true });
