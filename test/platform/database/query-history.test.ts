import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder } from '../../support/basics.js';
import { Child } from '../../support/processes.js';

test('the values of earlier queries do not pile up until the heap is full', async () => {
  const script = `
    import { randomBytes } from 'node:crypto';
    import { openStorage } from '${pathToFileURL('build').href}/platform/database/database.js';
    import { Settings } from '${pathToFileURL('build').href}/platform/settings/settings.js';
    const { database, close } = await openStorage(new Settings(process.env));
    const large = () => JSON.parse(JSON.stringify(randomBytes(3e6).toString('hex')));
    for (let round = 0; round < 30; round++) await database.$queryRaw\`SELECT length(\${large()}::text)\`;
    for (let round = 0; round < 30; round++) await database.property.count({ where: { value: large() } });
    await close();`;
  const file = join(scratchFolder(), 'script.mjs');
  writeFileSync(file, script);
  const args = ['--liftoff-only', '--max-old-space-size=130', file];
  const { code, errors } = await new Child(process.execPath, args, {
    env: { SWITCHBOARD_HOME: scratchFolder() },
  }).finished();
  expect({ code, errors }).toEqual({ code: 0, errors: '' });
});
