import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const postgresFolders = existsSync('/usr/lib/postgresql')
  ? readdirSync('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`)
  : [];

const find = (names, moreFolders = []) =>
  [...moreFolders, ...(process.env.PATH ?? '').split(delimiter)]
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

const browsers = process.env.TEST_BROWSER
  ? [process.env.TEST_BROWSER]
  : ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** The installed programs that some suites need, by the name of Debian's package. */
export const programs = {
  postgresql: find(['initdb'], postgresFolders),
  prometheus: find(['promtool']),
  chromium: find(browsers),
};

/** `describe` where the programs are installed, and `describe.skip` where one is not. */
export const describeWith = (...names) => (names.every((name) => programs[name]) ? describe : describe.skip);
