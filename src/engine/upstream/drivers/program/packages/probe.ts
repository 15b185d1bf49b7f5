import { once } from 'node:events';
import { attempt } from 'es-toolkit/util';
import { isFile } from '../../../../../platform/settings/env-file.js';
import type { ProcessGroup } from '../process-group.js';
import type { Installed } from './runner.js';

const KEPT_CHARACTERS = 1024 * 1024;

export interface ProbeResult {
  /** Whether the runner has run and reported a failure. */
  hasFailed: boolean;
  installed?: Installed;
}

/** Waits for a probe to end. Its stdout is never shown, since it holds the program's variables. */
export async function resultOf(group: ProcessGroup): Promise<ProbeResult> {
  const { leader } = group;
  let printed = '';
  leader.stdin?.on('error', () => {}).end();
  leader.stdout
    ?.setEncoding('utf8')
    .on('data', (text: string) => (printed = (printed + text).slice(-KEPT_CHARACTERS)));
  leader.stderr?.resume();
  // What an install script has left running may hold the pipes open.
  leader.once('exit', () => void group.stop());
  const hasFailed = await once(leader, 'close').then(
    ([code]) => code !== 0,
    () => false,
  );
  await group.stop();
  return { hasFailed, installed: installedIn(/\{"program":.*/.exec(printed)?.[0] ?? '') };
}

/** Gives nothing if the text is damaged, or if the program is gone. */
export function installedIn(json: string): Installed | undefined {
  const [, installed] = attempt(() => JSON.parse(json) as Installed | null);
  return installed?.program && isFile(installed.program) ? installed : undefined;
}
