import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'es-toolkit/math';
import { scratchFolder, until } from '../../support/basics.js';
import { Gateway, textOf } from '../../support/gateway.js';
import { addPerson, outcomeOf } from '../../support/people.js';
import { EMBEDDED } from '../../support/postgres.js';
import { scriptOf } from '../../support/real-services.js';
import { startWebApi } from '../../support/web-api.js';

let gateway: Gateway;
beforeAll(async () => void (gateway = await Gateway.start(EMBEDDED)));

/** Adds a node that has the service. `hear` gives the text of its call. */
async function speakerWith(service, client = gateway) {
  const node = await client.addNode({}, [service]);
  return {
    node,
    notebook: [service.id, node.ownerId, ...(service.isCommon ? [] : [node.id])].join(':'),
    hear: async (name, args?) => textOf(await gateway.call(node, name, args)),
  };
}
const newLists = (more = {}) => gateway.addService({ everyday: 'lists', ...more });
const newSpeaker = async () => speakerWith(await newLists());

describe('a list', () => {
  test('is the shopping list unless it is named, and has nothing twice', async () => {
    const { hear } = await newSpeaker();
    expect(await hear('read_list')).toBe('There is nothing on the shopping list.');
    expect(await hear('add_to_list', { items: ['Milk', 'eggs', 'milk'] })).toBe(
      'Added to the shopping list: Milk, eggs.',
    );
    expect(await hear('add_to_list', { list: 'Shopping List', items: ['ＭＩＬＫ。', 'tea'] })).toBe(
      'Added to the shopping list: tea. Already on the shopping list: ＭＩＬＫ.',
    );
    expect(await hear('remove_from_list', { list: '购物清单', items: ['EGGS'] })).toBe(
      'Taken off the shopping list: EGGS.',
    );
    expect(await hear('read_list', { list: 'my groceries' })).toBe(
      'On the shopping list, 2 items: Milk, tea.',
    );
  });

  test('is found whatever its case, width or trailing "list"', async () => {
    const { hear } = await newSpeaker();
    expect(await hear('add_to_list', { list: 'To-do', items: 'call Mum, 1,5 l of oil' })).toContain(
      'That list is new.',
    );
    for (const list of ['todo list', 'ＴＯ ＤＯ', 'the to-do list'])
      expect(await hear('read_list', { list })).toContain('2 items: call Mum, 1,5 l of oil.');
    expect(await hear('read_list')).toContain('Other lists: To-do.');
  });

  test('matches Chinese however it is spaced', async () => {
    const { hear } = await newSpeaker();
    await hear('add_to_list', { items: ['AA电池', '2 斤苹果'] });
    expect(await hear('add_to_list', { list: '購物清單', items: ['AA 电池'] })).toMatch(
      /^Already on the shop/,
    );
    expect(await hear('remove_from_list', { list: '购物的清单', items: ['2斤苹果'] })).toMatch(/^Taken off/);
  });

  test('finds a Vietnamese item with or without its marks', async () => {
    const { hear } = await newSpeaker();
    await hear('add_to_list', { items: ['Sữa', 'đậu', 'trung ga', 'hoá đơn', 'bưởi'] });
    const items = ['sua', 'dau', 'trứng gà', 'hóa đơn', 'bưởi'.normalize('NFD')];
    expect(await hear('remove_from_list', { items })).toMatch(/^Taken off[^.]*Sữa[^.]*\.$/);
    expect(await hear('read_list')).toContain('nothing');
  });

  test('keeps apart items that differ in their marks', async () => {
    const { hear } = await newSpeaker();
    await hear('add_to_list', { items: ['cá', 'cà', 'cá khô'] });
    expect(await hear('remove_from_list', { items: ['ca'] })).toMatch(/^Not on.*meant: (cá, cà|cà, cá)/);
    expect(await hear('remove_from_list', { items: ['cả', 'cá kho'] })).toMatch(/^Not on/);
    await hear('add_to_list', { items: ['ca'] });
    await hear('remove_from_list', { items: ['ca'] });
    expect(await hear('read_list')).toContain('3 items: cá, cà, cá khô.');
  });

  test('keeps apart lists and items of one word that differ in their marks', async () => {
    const { hear } = await newSpeaker();
    await hear('add_to_list', { list: 'Bà', items: ['cam'] });
    await hear('add_to_list', { list: 'Ba', items: ['trà'] });
    expect(await hear('remove_from_list', { list: 'Bà', items: ['cám'] })).toMatch(/^Not on/);
    expect(await hear('read_list', { list: 'Bà' })).toContain('1 item: cam.');
  });

  test('is found by its Vietnamese name, with or without marks', async () => {
    const { hear } = await newSpeaker();
    await hear('add_to_list', { list: 'danh sách mua sắm', items: ['gạo'] });
    await hear('add_to_list', { list: 'Danh sách đồ Tết', items: ['mứt'] });
    await hear('add_to_list', { list: 'do tet', items: ['giò'] });
    expect(await hear('read_list', { list: 'đồ tết' })).toContain('2 items: mứt, giò.');
    for (const list of [undefined, 'di cho'])
      expect(await hear('read_list', { list })).toContain('1 item: gạo.');
  });

  test('offers the nearest for a near miss, and removes no guess', async () => {
    const { hear } = await newSpeaker();
    await hear('add_to_list', { items: ['oat milk', 'bananas', '1.5 kg rice'] });
    await hear('add_to_list', { list: 'packing', items: ['socks'] });
    expect(await hear('remove_from_list', { items: ['milk'] })).toBe(
      'Not on the shopping list, so not removed: milk. Ask whether one of these was meant: oat milk.',
    );
    expect(await hear('remove_from_list', { items: ['15 kg rice'] })).toContain('was meant: 1.5 kg rice.');
    expect(await hear('remove_from_list', { items: ['socks'] })).toBe(
      'Not on the shopping list, so not removed: socks. "socks" is on the list "packing".',
    );
    expect(await hear('remove_from_list', { list: 'pakking', items: ['socks'] })).toBe(
      'Nothing was removed. There is no list "pakking". Ask whether one of these was meant: packing.',
    );
    expect(await hear('read_list', { list: 'shoping' })).toContain('was meant: shopping.');
    expect([await hear('read_list'), await hear('read_list', { list: 'packing' })].join()).toMatch(
      /3 items.*1 item/,
    );
  });

  test('takes no unknown argument for the shopping list', async () => {
    const { hear } = await newSpeaker();
    expect(await hear('add_to_list', { list_name: 'todo', items: ['x'] })).toContain('list_name');
    expect(await hear('read_list')).toContain('nothing');
  });

  test('gets one item from calls that come at once', async () => {
    const { hear, notebook } = await newSpeaker();
    const replies = await Promise.all(
      ['tea', 'Tea', 'TEA', 'tea.'].map((item) => hear('add_to_list', { items: [item] })),
    );
    expect(replies.filter((reply) => reply.startsWith('Added'))).toHaveLength(1);
    expect((await gateway.api('GET', `/lists?notebook=${notebook}`)).total).toBe(1);
  });

  test('keeps what was taken off, so that it can come back in its place', async () => {
    const { hear, notebook } = await newSpeaker();
    await hear('add_to_list', { items: ['a', 'b'] });
    await hear('remove_from_list', { items: ['a'] });
    const items = async () => (await gateway.api('GET', `/lists?notebook=${notebook}`)).items;
    expect(await items()).toEqual([
      { text: 'b', isTicked: false },
      { text: 'a', isTicked: true },
    ]);
    await gateway.api('POST', '/lists/add', { notebook, items: ['a'] });
    expect(await hear('read_list')).toContain('a, b.');
    await gateway.api('POST', '/lists/tick', { notebook, items: ['b'] });
    await gateway.api('DELETE', `/lists/ticked?notebook=${notebook}`);
    expect(await items()).toEqual([{ text: 'a', isTicked: false }]);
  });

  test('refuses what would pass its limit, whole, and is read in part', async () => {
    const { hear } = await newSpeaker();
    for (const start of range(0, 9950, 50))
      await hear('add_to_list', { items: range(start, start + 50).map(String) });
    await hear('add_to_list', { items: range(9950, 9999).map(String) });
    expect(await hear('add_to_list', { items: ['one', 'two'] })).toContain(
      'Nothing was added, since the limit of 10,000',
    );
    expect(await hear('read_list')).toMatch(
      /9,999 items: 0, 1, .* 49\. The other 9949 are on the Lists page\.$/,
    );
  }, 120_000);
});

describe('a note', () => {
  test.each([
    ['where is the key', 'blue pot'],
    ['keys', 'blue pot'],
    ['护照在哪里', '抽屉'],
    ['chìa khóa xe'.normalize('NFD'), 'ngăn kéo'],
  ])('is found by "%s"', async (query, word) => {
    const { hear } = await newSpeaker();
    for (const text of [
      'The spare key is in the blue pot.',
      '护照放在书房的抽屉里',
      'Chìa khóa xe ở trong ngăn kéo',
      'The bins go out on Monday',
      '药在冰箱',
    ])
      await hear('save_note', { text });
    expect((await hear('find_notes', { query })).split('\n')[0]).toMatch(
      new RegExp(`^Note \\d+, of \\d{4}-.*${word}`),
    );
  });

  test('is kept once, corrected and forgotten', async () => {
    const { hear, notebook } = await newSpeaker();
    const [id] = /\d+/.exec(await hear('save_note', { text: 'The key is in the pot' }));
    expect(await hear('save_note', { text: 'the key is in the pot.' })).toBe('That is a note already.');
    const edit = { notebook, text: 'The torch is in the shed', expected: { text: 'The key is in the pot' } };
    await gateway.api('PATCH', `/notes/${id}`, edit);
    expect(await outcomeOf(gateway, 'PATCH', `/notes/${id}`, edit)).toBe('changed_meanwhile');
    expect(await hear('find_notes', { query: 'key' })).toMatch(
      /^No note has those words. The newest of 1:\nNote/,
    );
    expect(await hear('find_notes', { query: 'torch' })).toMatch(/^Note/);
    expect(await hear('forget_note', { id: Number(id) })).toBe('Forgotten: The torch is in the shed');
    for (const gone of [id, '99999999999999999999', 'torch'])
      expect(await hear('forget_note', { id: gone })).toContain('no such note');
    expect(await hear('find_notes')).toBe('There are no notes yet.');
  });

  test("is made of each fact in the Memory template's file, once", async () => {
    const folder = scratchFolder();
    const { hear, node, notebook } = await newSpeaker();
    const env = { MEMORY_FILE_PATH: join(folder, 'memory-{{node.id}}.jsonl') };
    const { id } = await gateway.api('POST', '/mcp-services', {
      name: 'memory',
      command: process.execPath,
      args: [scriptOf('memory')],
      env,
    });
    await gateway.bind(node, { id }, { tools: null });
    await gateway.serviceWhere(id, ({ toolCount }) => toolCount);
    await hear('create_entities', {
      entities: [
        { name: 'Spare key', entityType: 'thing', observations: ['in the blue pot', '长'.repeat(1200)] },
        { name: 'Rex', entityType: 'dog', observations: [] },
      ],
    });
    await hear('create_relations', {
      relations: [{ from: 'Rex', relationType: 'sleeps_by', to: 'Spare key' }],
    });

    expect(await gateway.api('GET', `/notes/memory?notebook=${notebook}`)).toEqual({ count: 6 });
    expect(await gateway.api('POST', '/notes/memory', { notebook })).toEqual({ count: 6 });
    expect(await gateway.api('POST', '/notes/memory', { notebook })).toEqual({ count: 0 });
    expect(await hear('find_notes', { query: 'rex sleep' })).toContain('Rex sleeps by Spare key');
    expect(await hear('find_notes', { query: 'pot' })).toContain('Spare key: in the blue pot');
    writeFileSync(join(folder, `memory-${node.id}.jsonl`), '\n{"type":"ent', { flag: 'a' });
    expect((await gateway.request('POST', '/api/notes/memory', { notebook })).body.detail).toMatch(
      /^Line [45] of/,
    );
  });

  test('is made of no file that a member has named', async () => {
    const path = join(scratchFolder(), 'memory.jsonl');
    writeFileSync(path, '{"type":"relation","from":"Key","relationType":"in","to":"pot"}');
    const [member, service] = [await addPerson(gateway), await newLists()];
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isShared: true });
    const { node, notebook } = await speakerWith(service, member);
    const remote = { name: 'memory', url: (await startWebApi()).url, headers: { MEMORY_FILE_PATH: path } };
    await member.bind(node, await member.api('POST', '/mcp-services', remote), { tools: null });
    expect(await gateway.api('POST', '/notes/memory', { notebook })).toEqual({ count: 0 });
  });
});

describe('whose they are', () => {
  async function twoSpeakers(more?) {
    const service = await newLists(more);
    const [kitchen, study] = [await speakerWith(service), await speakerWith(service)];
    await kitchen.hear('add_to_list', { items: ['milk'] });
    const [noteId] = /\d+/.exec(await kitchen.hear('save_note', { text: 'The key is in the pot' }));
    return { service, kitchen, study, noteId };
  }
  const knows = async ({ hear }) => [
    (await hear('read_list')).includes('milk'),
    (await hear('find_notes', { query: 'key' })).includes('pot'),
  ];

  test("a node neither reads nor removes another's", async () => {
    const { kitchen, study, noteId } = await twoSpeakers();
    expect(await knows(study)).toEqual([false, false]);
    await study.hear('remove_from_list', { items: ['milk'] });
    expect(await study.hear('forget_note', { id: noteId })).toContain('no such note');
    expect(await knows(kitchen)).toEqual([true, true]);
  });

  test('sharing joins what they had, and its end gives each its own back', async () => {
    const { service, kitchen, study } = await twoSpeakers();
    await study.hear('add_to_list', { items: ['tea', 'Tea'] });
    await kitchen.hear('add_to_list', { items: ['tea'] });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isCommon: true });
    expect(await study.hear('read_list')).toBe('On the shopping list, 2 items: milk, tea.');
    expect(await outcomeOf(gateway, 'GET', `/lists?notebook=${study.notebook}`)).toBe('notebook_not_found');
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isCommon: false });
    expect([await knows(kitchen), await knows(study)]).toEqual([
      [true, true],
      [false, false],
    ]);
  });

  test('a note that both had before they shared is forgotten at once', async () => {
    const { service, study, noteId } = await twoSpeakers();
    await study.hear('save_note', { text: 'The key is in the pot' });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isCommon: true });
    await study.hear('forget_note', { id: noteId });
    expect(await knows(study)).toEqual([true, false]);
  });

  test('two owners share nothing, and a viewer reads nothing', async () => {
    const { service, kitchen } = await twoSpeakers({ isCommon: true });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isShared: true });
    const [member, viewer] = [await addPerson(gateway), await addPerson(gateway, 'viewer')];
    const theirs = await speakerWith(service, member);
    expect(await knows(theirs)).toEqual([false, false]);
    expect((await member.api('GET', '/notebooks')).items.map(({ id }) => id)).toEqual([theirs.notebook]);
    for (const notebook of [kitchen.notebook, `${service.id}:${member.id}:${kitchen.node.id}`])
      expect(await outcomeOf(member, 'GET', `/notes?notebook=${notebook}`)).toBe('notebook_not_found');
    expect(await outcomeOf(viewer, 'GET', `/lists?notebook=${kitchen.notebook}`)).toBe('role_forbidden');
    expect(JSON.stringify(await viewer.api('GET', '/calls'))).not.toMatch(/milk|pot\b/);

    const feeds = [await gateway.listen(), await member.listen(), await viewer.listen()];
    await kitchen.hear('add_to_list', { items: ['tea'] });
    await gateway.api('PATCH', '/settings', { tokenBudget: 9000 });
    const eventsOf = ({ messages }) => messages.map(({ event }) => event);
    await until(() => feeds.every((feed) => eventsOf(feed).includes('settings')));
    expect(feeds.map((feed) => eventsOf(feed).includes('lists'))).toEqual([true, false, false]);
  });

  test.each([false, true])('a node that is handed over takes none along (common: %s)', async (isCommon) => {
    const { service, kitchen, study } = await twoSpeakers({ isCommon });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isShared: true });
    await gateway.api('PATCH', `/mcp-servers/${kitchen.node.id}`, { ownerId: (await addPerson(gateway)).id });
    expect([await knows(kitchen), await knows(study)]).toEqual([
      [false, false],
      [isCommon, isCommon],
    ]);
  });

  test.each([false, true])(
    'what goes with a deleted node is counted first (common: %s)',
    async (isCommon) => {
      const { service, kitchen } = await twoSpeakers({ isCommon });
      const counts = (count) => ({ itemCount: count, noteCount: count });
      expect(await gateway.api('POST', '/notebooks/contents', { nodeIds: [kitchen.node.id] })).toEqual(
        counts(isCommon ? 0 : 1),
      );
      await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', ids: [kitchen.node.id] });
      expect(await gateway.api('POST', '/notebooks/contents', { serviceId: service.id })).toEqual(
        counts(isCommon ? 1 : 0),
      );
    },
  );

  test('they can still be read when the service is no longer bound', async () => {
    const { kitchen } = await twoSpeakers();
    const path = `/mcp-servers/${kitchen.node.id}/bindings`;
    await gateway.api('DELETE', `${path}/${(await gateway.api('GET', path)).items[0].id}`);
    expect((await gateway.api('GET', `/notebooks?first=${kitchen.notebook}`)).items[0].nodeName).toBe(
      kitchen.node.name,
    );
    expect((await gateway.api('GET', `/notes?notebook=${kitchen.notebook}`)).total).toBe(1);
  });
});

test('Vietnamese notes are found with or without marks, by a speaker and on the page', async () => {
  const { hear, notebook } = await newSpeaker();
  const [fish, eggplant, milk] = ['Bà thích cá ở Hoà Bình', 'Ông thích cà', 'Sữa ở tủ ĐÁ'.normalize('NFD')];
  for (const text of [fish, eggplant, milk]) await hear('save_note', { text });
  for (const [q, expected] of [
    ['ca', [eggplant, fish]],
    ['cá', [fish]],
    ['Hòa', [fish]],
    ['sua o tu da', [milk]],
    ['sữa', [milk]],
  ] as const) {
    const { items } = await gateway.api('GET', `/notes?${new URLSearchParams({ notebook, q })}`);
    expect(items.map(({ text }) => text)).toEqual(expected);
    const lines = (await hear('find_notes', { query: q })).split('\n');
    expect(lines.map((line) => line.replace(/^Note.*?: /, ''))).toEqual(expected);
  }
});
