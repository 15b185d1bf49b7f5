// Creates an empty embedded database. It runs as a child process, because creation leaves about 500 MB resident.
import { PGlite } from '@electric-sql/pglite';

const postgres = await PGlite.create({ dataDir: process.argv[2] });
await postgres.close();
process.exit(0);
