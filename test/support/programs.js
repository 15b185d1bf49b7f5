import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const postgresFolders = existsSync('/usr/lib/postgresql')
  ? readdirSync('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`)
  : [];

const find = (names, moreFolders = []) =>
  [...moreFolders, ...(process.env.PATH ?? '').split(delimiter)]
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

/** The installed programs that some suites need, by the name of Debian's package. */
export const programs = {
  postgresql: find(['initdb'], postgresFolders),
  prometheus: find(['promtool']),
  chromium: find(['chromium', 'chromium-browser', 'google-chrome']),
};

/** `describe` where the program is installed, and `describe.skip` where it is not. */
export const describeWith = (name) => (programs[name] ? describe : describe.skip);
