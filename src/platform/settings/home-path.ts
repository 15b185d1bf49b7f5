import { homedir } from 'node:os';

/** Expands the `~` of `~`, `~/notes` and `--folder=~/notes`, as a shell would. */
export const expandHome = (text: string): string =>
  text.replace(/(?<=^|^[\w-]+=)~(?=$|[\\/])/, () => homedir());
