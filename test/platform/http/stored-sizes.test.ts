// An earlier release stored values of any size. Here they are written to the database as it left them.
import { join } from 'node:path';
import { scratchFolder } from '../../support/basics.js';
import { Gateway, switchboard } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf, withKey } from '../../support/people.js';
import { newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';

describeWith('postgresql')('a binding that is past the sizes of new input', () => {
  async function store(fixedArguments) {
    const env = { DATABASE_URL: await newDatabase(), SWITCHBOARD_BACKUP_PASSPHRASE: 'a long passphrase' };
    const gateway = await Gateway.start({ ...env, ...MEMBERS_REACH_LOOPBACK });
    const member = await withKey(await addPerson(gateway));
    const { node } = await member.nodeWith({ url: (await ScriptedService.start()).url });
    await gateway.stop();
    await query(env.DATABASE_URL, `UPDATE bindings SET "fixedArguments" = ${fixedArguments}`);
    await gateway.launch();
    const bindings = `/mcp-servers/${node.id}/bindings`;
    const [binding] = (await member.api('GET', bindings)).items;
    const edit = (body) => outcomeOf(member, 'PATCH', `${bindings}/${binding.id}`, body);
    return { gateway, bindings, binding, edit };
  }

  test('can be sent back as it was read, but not grow', async () => {
    const { binding, edit } = await store(`json_build_object('code', repeat('x', 100000))`);
    expect(await edit({ ...binding, expected: { fixedArguments: binding.fixedArguments } })).toBe(200);
    expect(await edit({ fixedArguments: { code: 'x'.repeat(100_001) } })).toBe('invalid_input');
    expect(await edit({ fixedArguments: { other: 'x'.repeat(100_000) } })).toBe('invalid_input');
  });

  test("can be edited although it is past its owner's cap", async () => {
    const { edit } = await store(`json_build_object('code', repeat('x', 17000000))`);
    expect(await edit({ overrides: { echo: { name: 'say' } } })).toBe(200);
    expect(await edit({ rules: { echo: {} }, tools: ['x'.repeat(10_000)] })).toBe('too_much_stored');
  });

  test('is backed up and restored, with more values than any input may have', async () => {
    const { gateway, bindings } = await store(`json_build_object('list', array_fill(0, ARRAY[1100000]))`);
    const file = join(scratchFolder(), 'backup.json');
    const other = { ...gateway.env, DATABASE_URL: await newDatabase(), SWITCHBOARD_HOME: scratchFolder() };
    expect((await switchboard(['backup', file], gateway.env).finished()).code).toBe(0);
    expect(await switchboard(['restore', file], other).finished()).toMatchObject({ code: 0 });
    const { items } = await (await Gateway.start(other)).api('GET', bindings);
    expect(items[0].fixedArguments.list.length).toBe(1_100_000);
  });
});
