// Packs an empty embedded database for the first start to unpack. Creating one takes more memory than a small board has.
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { create } from 'tar';

const folder = await mkdtemp(join(tmpdir(), 'switchboard-empty-'));
try {
  const postgres = await PGlite.create({ dataDir: folder });
  // Nothing uses the templates, which hold two thirds of the files that a first start has to sync.
  for (const template of ['template0', 'template1']) {
    await postgres.exec(`ALTER DATABASE ${template} IS_TEMPLATE false`);
    await postgres.exec(`DROP DATABASE ${template}`);
  }
  await postgres.close();
  await create(
    { file: 'prisma/empty-database.tgz', cwd: folder, gzip: true, portable: true },
    await readdir(folder),
  );
} finally {
  await rm(folder, { recursive: true });
}
