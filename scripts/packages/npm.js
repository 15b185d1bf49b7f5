// Makes the tarball that `npx` runs and `npm publish` takes.
import { pack, releasePath } from './release.js';

console.log(pack(releasePath('')));
