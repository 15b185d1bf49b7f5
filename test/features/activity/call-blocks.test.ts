import { readdirSync, readFileSync } from 'node:fs';
import { range } from 'es-toolkit/math';
import fc from 'fast-check';
import pg from 'pg';
import { ActivityRepository } from '../../../build/features/activity/activity.repository.js';
import { BLOCK_IDS, CallBlocks } from '../../../build/features/activity/call-blocks.js';
import { ERASE_BODIES } from '../../../build/features/activity/call-statements.js';
import { signatureOf } from '../../../build/features/activity/signature.js';
import { EventBus } from '../../../build/engine/state/event-bus.js';
import { openStorage } from '../../../build/platform/database/database.js';
import { casesOf } from '../../../build/platform/database/sql.js';
import { Settings } from '../../../build/platform/settings/settings.js';
import { afterTest, eventually, scratchFolder } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { newDatabase, onBothDatabases, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';

const ADMIN = { role: 'admin', userId: 'admin' };
const REQUIRED = {
  at: new Date(),
  nodeId: 'n',
  nodeName: 'n',
  ownerId: 'admin',
  front: 'api',
  tool: 't',
  outcome: 'ok',
  durationMs: 1,
  isOurCause: false,
};
const ADD = 'INSERT INTO calls SELECT * FROM json_populate_recordset(NULL::calls, $1)';
const rowsOf = (calls) => [JSON.stringify(calls.map((call) => ({ ...REQUIRED, ...call })))];
const firstOf = (block) => block * BLOCK_IDS;

/** A call log with its two searches: the one that skips blocks, and the plain scan. */
async function openLog(env) {
  const storage = await openStorage(
    new Settings({ SWITCHBOARD_HOME: scratchFolder(), SWITCHBOARD_SECRET_KEY: 'k'.repeat(32), ...env }),
  );
  const { database } = storage;
  const { pool } = database;
  const blocks = new CallBlocks(database, new EventBus());
  afterTest(() => blocks.onApplicationShutdown().then(() => storage.close()));
  const searchWith =
    (skipper) =>
    (q, filter = {}, principal: any = ADMIN) =>
      new ActivityRepository(database, skipper).calls(principal, { q, limit: 100, offset: 0, ...filter }, []);
  const search = searchWith(blocks);
  const blocksWhere = async (condition) =>
    (await pool.query(`SELECT id::int FROM call_blocks WHERE ${condition} ORDER BY id`)).rows.map(
      ({ id }) => id,
    );
  return {
    pool,
    search,
    scan: searchWith({ rangesFor() {} }),
    idsOf: async (q, principal?) => (await search(q, {}, principal)).items.map(({ id }) => Number(id)),
    add: (calls) => pool.query(ADD, rowsOf(calls)),
    blocksWhere,
    trySigning: () => (blocks as any).signing.flush(),
    /** Waits until only these blocks are left without a signature. */
    signAllBut: (...unsigned) => {
      blocks.onModuleInit();
      return eventually(async () => expect(await blocksWhere('bits = 0')).toEqual(unsigned));
    },
  };
}

const character = fc.constantFrom(...Array.from('abkKsSuUn017cEe _.-°"\\/\n\téÉßẞſKıİσςΣ北京灯😀𐐀𐐨'));
const said = fc.array(character, { minLength: 1, maxLength: 12 }).map((characters) => characters.join(''));
const inJson = (text) => JSON.stringify(text).slice(1, -1);
const asCodes = (text, pattern, toCase = (digits) => digits) =>
  text.replace(pattern, (unit) => `\\u${toCase(unit.charCodeAt(0).toString(16).padStart(4, '0'))}`);
const spelling = fc.constantFrom(
  (text) => text,
  inJson,
  (text) => inJson(inJson(text).replaceAll('/', '\\/')),
  (text) => asCodes(inJson(text), /[^ -~]/g),
  (text) => inJson(asCodes(text, /[^\w ]/g, (digits) => digits.toUpperCase())),
);
/** A text may change its spelling in the middle, and may be in any column. */
const call = fc
  .record({
    pieces: fc.array(fc.tuple(said, spelling), { minLength: 1, maxLength: 3 }),
    column: fc.constantFrom(
      'tool',
      'nodeName',
      'serviceName',
      'cause',
      'arguments',
      'sentArguments',
      'result',
      'reply',
    ),
    place: fc.constantFrom(0, 1, BLOCK_IDS - 1),
    ownerId: fc.constantFrom('admin', 'member'),
  })
  .map(({ pieces, ...rest }) => ({
    ...rest,
    pieces,
    stored: pieces.map(([text, spell]) => spell(text)).join(''),
  }));

onBothDatabases('a search that skips blocks', (environment) => {
  test('finds Vietnamese whether it is composed or not', async () => {
    const { add, idsOf, signAllBut } = await openLog(await environment());
    const texts = ['bật đèn', 'bật đèn'.normalize('NFD'), 'bật đen', 'other'];
    await add(texts.map((result, block) => ({ id: firstOf(block), result })));
    await signAllBut(3);
    for (const q of texts.slice(0, 2)) expect(await idsOf(q)).toEqual([firstOf(1), 0]);
  });

  test('gives what the plain scan gives', async () => {
    const { add, search, scan, signAllBut } = await openLog(await environment());
    // A block has one call, so that no other call's text makes up for a gram that its signature lacks.
    const calls = fc.sample(call, { seed: 41, numRuns: 150 });
    const blockOf = (index) => index + Math.floor(index / 10);
    await add(
      calls.map(({ column, stored, place, ownerId }, index) => ({
        id: firstOf(blockOf(index)) + place,
        ownerId,
        [column]: stored,
      })),
    );
    await signAllBut(blockOf(calls.length - 1));

    // A query is a piece of a call as it was said, as it is stored, or with only its start as it is stored.
    const texts = calls.flatMap(({ pieces, stored }) => {
      const [[first, spell], ...others] = pieces;
      const rest = others.map(([text]) => text).join('');
      return [first + rest, stored, spell(first).slice(-3).toWellFormed() + rest];
    });
    const q = fc
      .tuple(
        fc.constantFrom(...texts),
        fc.nat(6),
        fc.integer({ min: 1, max: 14 }),
        fc.constantFrom('toString', 'toUpperCase', 'toLowerCase'),
      )
      .map(([text, start, length, toCase]) =>
        Array.from(text).slice(start).slice(0, length).join('')[toCase](),
      );
    const filter = fc.record({
      limit: fc.constantFrom(2, 100),
      offset: fc.constantFrom(0, 0, 1),
      tool: fc.constantFrom(undefined, undefined, 't'),
    });
    let found = 0;
    await fc.assert(
      fc.asyncProperty(q, filter, async (...asked) => {
        const expected = await scan(...asked);
        expect(await search(...asked)).toEqual(expected);
        if (expected.total) found++;
      }),
      { seed: 41, numRuns: 500 },
    );
    expect(found).toBeGreaterThan(250);
  });

  test('reads no call of a block whose signature lacks the text, unless the user may not read every body', async () => {
    const { pool, add, idsOf, signAllBut } = await openLog(await environment());
    await add(range(4).map((block) => ({ id: firstOf(block), tool: 'attic 阁楼' })));
    await signAllBut(3);
    const other = signatureOf(['cellar']);
    await pool.query('UPDATE call_blocks SET signature = $1, bits = $2 WHERE id = 1', [
      other,
      other.length * 8,
    ]);
    for (const q of ['attic', '阁楼', '楼']) expect(await idsOf(q)).toEqual([3, 2, 0].map(firstOf));
    for (const role of ['viewer', 'member']) expect(await idsOf('attic', { ...ADMIN, role })).toHaveLength(4);
  });

  test('finds a record that arrives late, and one that has been replaced', async () => {
    const { pool, add, idsOf, signAllBut } = await openLog(await environment());
    await add(range(3).map((block) => ({ id: firstOf(block), result: 'cellar' })));
    await signAllBut(2);
    await add([{ id: BLOCK_IDS - 1, result: 'attic' }]);
    await pool.query(`UPDATE calls SET result = 'attic' WHERE id = $1`, [firstOf(1)]);
    expect(await idsOf('attic')).toEqual([firstOf(1), BLOCK_IDS - 1]);
    await signAllBut(2);
    expect(await idsOf('attic')).toEqual([firstOf(1), BLOCK_IDS - 1]);
  });

  test('keeps nothing of bodies that are erased, or of calls that are deleted', async () => {
    const { pool, add, blocksWhere, signAllBut } = await openLog(await environment());
    await add([
      ...range(4).map((block) => ({ id: firstOf(block), result: 'diary' })),
      { id: firstOf(1) + 1 },
    ]);
    await signAllBut(3);
    await pool.query('DELETE FROM calls WHERE id <= $1', [firstOf(1)]);
    expect(await blocksWhere('signature IS NOT NULL')).toEqual([2]);
    await pool.query(ERASE_BODIES.text);
    expect(await blocksWhere('signature IS NOT NULL')).toEqual([]);
    await signAllBut(3);
    expect(await blocksWhere('true')).toEqual([1, 2, 3]);
  });
});

test('all the cases of a character have the same signature', () => {
  const cased = range(0x20000)
    .map((code) => casesOf(String.fromCodePoint(code)))
    .filter((cases) => cases.length > 1);
  const signatures = (cases) => new Set(cases.map((each) => signatureOf([`ab${each}`]).toString('hex')));
  expect(cased.filter((cases) => signatures(cases).size > 1)).toEqual([]);
});

describeWith('postgresql')('on a Postgres server', () => {
  test('a block is not signed while another replica writes to it', async () => {
    const DATABASE_URL = await newDatabase();
    const { add, idsOf, signAllBut, trySigning } = await openLog({ DATABASE_URL });
    await add(range(3).map((block) => ({ id: firstOf(block) })));
    const replica = new pg.Client(DATABASE_URL);
    await replica.connect();
    await replica.query('BEGIN');
    await replica.query(ADD, rowsOf([{ id: firstOf(1) + 1, result: 'attic' }]));
    await trySigning();
    await replica.query('COMMIT');
    await replica.end();
    await signAllBut(2);
    expect(await idsOf('attic')).toEqual([firstOf(1) + 1]);
  });

  test('the upgrade notes the blocks of an older log', async () => {
    const url = await newDatabase();
    const names = readdirSync('prisma/migrations')
      .filter((name) => name < '0022')
      .toSorted();
    const migrations = names.map((name) => readFileSync(`prisma/migrations/${name}/migration.sql`, 'utf8'));
    const calls = ADD.replace('$1', `'${rowsOf([0, 5].map((block) => ({ id: firstOf(block) }))).join()}'`);
    await query(url, migrations.toSpliced(-1, 0, `${calls};`).join('\n'));
    expect(await query(url, 'SELECT id::int FROM call_blocks WHERE bits = 0 ORDER BY id')).toEqual([
      { id: 0 },
      { id: 5 },
    ]);
  });

  test('a gateway signs a block once its calls have filled it', async () => {
    const DATABASE_URL = await newDatabase();
    const gateway = await Gateway.start({ DATABASE_URL });
    const node = await gateway.addNode();
    for (let n = 0; n < BLOCK_IDS; n++) await gateway.call(node, 'any');
    await eventually(async () =>
      expect(await query(DATABASE_URL, 'SELECT id::int FROM call_blocks WHERE bits > 0')).toEqual([
        { id: 0 },
      ]),
    );
  });
});
