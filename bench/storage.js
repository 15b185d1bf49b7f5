// What the embedded database writes to a board's card, and what backups cost.
import { setTimeout as sleep } from 'node:timers/promises';
import { downloadBackup, logIn, PASSWORD } from './login.js';
import { beside, round, show } from './report.js';
import { CALLERS, gateway, median, timed, withRig } from './rig.js';

/** Long enough for any maintenance or backup that follows a write. */
const SETTLE_MS = 65_000;
const MINUTES = 3;

const wearOf = (program, env) =>
  withRig(program, { nodes: CALLERS, env }, async ({ agents: [agent], writtenKb }) => {
    const callAndWait = () => agent.hear('echo0', { text: 'Turn on the light' }).then(() => sleep(60_000));
    await callAndWait();
    await sleep(SETTLE_MS - 60_000);
    const before = writtenKb();
    for (let minute = 0; minute < MINUTES; minute++) await callAndWait();
    return (writtenKb() - before) / MINUTES;
  });

export async function wear(release) {
  const [ours, sleepy, released] = await Promise.all([
    wearOf(gateway),
    wearOf(gateway, { SWITCHBOARD_IDLE_MS: '10000' }),
    release && wearOf(release),
  ]);
  console.log('One call a minute');
  beside('written in a minute, KB', ours, released);
  beside('the same if each call wakes the database, KB', sleepy, released);
}

const editsOf = (program, nodes, afterwards) =>
  withRig(program, { nodes }, async (rig) => {
    const [{ id }] = (await rig.api('/mcp-servers?limit=1')).items;
    await sleep(SETTLE_MS);
    const [before, times] = [rig.writtenKb(), []];
    for (let edit = 0; edit < 10; edit++) {
      times.push(await timed(() => rig.api(`/mcp-servers/${id}`, 'PATCH', { description: `Edit ${edit}` })));
      await sleep(3000);
    }
    await sleep(SETTLE_MS);
    const figures = { ms: median(times), kb: (rig.writtenKb() - before) / times.length };
    await afterwards?.(rig);
    return figures;
  });

async function backUpAndRestore(rig) {
  const { peakMb } = rig;
  const post = await logIn(rig);
  const form = new FormData();
  form.set('passphrase', PASSWORD);
  const peakBefore = peakMb();
  show(
    'a download of the backup, ms',
    round(await timed(async () => form.set('file', await downloadBackup(post)))),
  );
  show('its size, KB', round(form.get('file').size / 1024));
  show('its restore, ms', round(await timed(() => post('/api/backup/restore', form))));
  show('peak memory before and after these, MB', `${round(peakBefore)}, ${round(peakMb())}`);
}

export async function edits(release, nodes) {
  console.log(`Ten edits of one node among ${round(nodes)}, three seconds apart`);
  const ours = await editsOf(gateway, nodes, backUpAndRestore);
  const released = release && (await editsOf(release, nodes));
  beside('median time of an edit, ms', ours.ms, released?.ms);
  beside('written for each, KB', ours.kb, released?.kb);
}
