import { mkdirSync, readFileSync, renameSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { until } from '../support/basics.js';
import {
  button,
  expectPresentable,
  field,
  holdRequests,
  muteFeed,
  openDashboard,
  see,
  switchLanguage,
  visit,
} from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { STDIO_SERVER } from '../support/real-services.js';
import { ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('an edit, while others edit too', () => {
  let gateway, file, shared, page, strays;
  const dialog = () => page.getByRole('dialog');
  const openOwnTab = async (path, options?) => {
    ({ page, strays } = await openDashboard(gateway, path, options));
  };
  const general = () => page.locator('section', { hasText: 'Token budget' });
  const write = async (text, name) => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return until(async () =>
      (await gateway.api('GET', `/mcp-services?q=${name}`)).items.find((each) => !each.isMissing),
    );
  };

  beforeAll(async () => {
    gateway = await Gateway.start();
    file = join(gateway.home, '.agents/.mcp.json');
    shared = await openDashboard(gateway, '/nodes');
  });

  beforeEach(() => {
    ({ page, strays } = shared);
  });

  afterEach(async () => {
    await page.unrouteAll();
    expect(strays).toEqual([]);
  });

  test('an older tab saves only the setting that was changed in it', async () => {
    await gateway.api('PATCH', '/settings', { storeBodies: true });
    await openOwnTab('/settings', { prepare: muteFeed });
    await field(page, 'Token budget').fill('1234');
    await see(general(), 'Not saved');
    await gateway.api('PATCH', '/settings', { storeBodies: false });
    await button(general(), 'Save').click();
    await see(page, 'Saved.');
    expect(await gateway.api('GET', '/settings')).toMatchObject({ storeBodies: false, tokenBudget: 1234 });
    expect([
      await general().getByRole('switch').isChecked(),
      await page.getByText('Not saved').count(),
    ]).toEqual([false, 0]);
  });

  test('an untouched form follows, and a setting changed in both places is asked about', async () => {
    await visit(page, '/settings');
    await field(page, 'Days to keep calls').waitFor();
    await gateway.api('PATCH', '/settings', { retentionDays: 9 });
    await until(async () => (await field(page, 'Days to keep calls').inputValue()) === '9');

    await field(page, 'Days to keep calls').fill('20');
    await gateway.api('PATCH', '/settings', { retentionDays: 3 });
    await button(general(), 'Save').click();
    await see(general(), /"Days to keep calls" was changed elsewhere.*It is now: 3/);
    await expectPresentable(page, 'edit-conflict');
    expect((await gateway.api('GET', '/settings')).retentionDays).toBe(3);
    await button(general(), 'Save').click();
    await see(page, 'Saved.');
    expect((await gateway.api('GET', '/settings')).retentionDays).toBe(20);
  });

  test("a dialog keeps the editor's change to the file, its comments, and arguments that are empty or have several lines", async () => {
    const textWith = (room, last, description = '') => `{"mcpServers": {"lamp": {
      "command": ${JSON.stringify(process.execPath)}, "env": {"ROOM": "${room}"}, "description": "${description}",
      "args": [
        ${JSON.stringify(STDIO_SERVER)}, // the program
        "", // none
        "two\\nlines",
        "${last}" // how loud
      ]}}}`;
    await write(textWith('hall', 'quiet'), 'lamp');
    await openOwnTab('/services', { prepare: muteFeed });
    await button(page, 'Edit lamp').click();
    await field(page, 'Description').fill('A lamp');
    writeFileSync(file, textWith('attic', 'quiet'));
    await button(page, 'Save & Sync').click();
    await dialog().waitFor({ state: 'detached' });
    expect(readFileSync(file, 'utf8')).toBe(textWith('attic', 'quiet', 'A lamp'));

    await button(page, 'Edit lamp').click();
    const args = field(page, 'Arguments, one on each line');
    await args.fill((await args.inputValue()).replace('quiet', 'loud'));
    await button(page, 'Save & Sync').click();
    await dialog().waitFor({ state: 'detached' });
    expect(readFileSync(file, 'utf8')).toBe(textWith('attic', 'loud', 'A lamp'));
  });

  test('a config file that was moved away or has a misspelt section is named, and its tools stay', async () => {
    const { url } = await ScriptedService.start();
    const entries = { notes: { url } };
    const node = await gateway.addNode({}, [await write(JSON.stringify({ mcpServers: entries }), 'notes')]);
    const works = async () => !(await gateway.call(node, 'echo')).isError;
    await until(works);
    await visit(page, '/services');
    await button(page, 'Add a service').click();
    await button(dialog(), 'a URL').click();
    await field(page, 'Name').fill('more');
    await field(page, 'URL').fill(url);
    await field(page, 'The config file').check();

    renameSync(file, `${file}.old`);
    await button(page, 'Save & Sync').click();
    await see(dialog(), 'is gone. Put it back');
    await button(dialog(), 'Close').click();
    await see(page.getByRole('main'), 'is gone. Put it back');
    expect([existsSync(file), await works()]).toEqual([false, true]);

    writeFileSync(file, JSON.stringify({ mcpServer: entries }));
    await see(page, /mcpServer: This key holds services/);
    expect(await works()).toBe(true);
  });

  test('a double click or a second Enter on a slow network creates one key', async () => {
    const node = await gateway.addNode();
    const keys = async () => (await gateway.api('GET', '/keys')).total;
    const before = await keys();
    await visit(page, `/nodes/${node.id}?tab=hosts`);
    let release = await holdRequests(page, 'POST', /api\/keys/);
    await button(page, 'Create a key').dblclick();
    await page.keyboard.press('Enter');
    release();
    await see(page, 'The snippets now hold the key');

    await visit(page, '/settings');
    release = await holdRequests(page, 'POST', /api\/keys/);
    await button(page, 'Create a key').dblclick();
    await field(page, 'What is it for?').fill('script');
    await button(dialog(), 'Create').dblclick();
    await field(page, 'What is it for?').press('Enter');
    release();
    await see(dialog(), /^sb_/);
    expect(await keys()).toBe(before + 2);
  });

  test('a dialog with a new key closes when its login ends', async () => {
    await openOwnTab('/settings');
    await button(page, 'Create a key').click();
    await field(page, 'What is it for?').fill('script');
    await button(dialog(), 'Create').click();
    await see(dialog(), /^sb_/);
    await page.evaluate(() => fetch('/api/auth/logout', { method: 'POST' }));
    await button(page, 'Log in').waitFor();
    await dialog().waitFor({ state: 'detached' });
    expect(await page.getByText(/^sb_/).count()).toBe(0);
  });

  test('an error in a folded section opens it, and is in plain words in both languages', async () => {
    const { id } = await gateway.addNode({ name: 'Hall' });
    await visit(page, `/nodes/${id}`);
    for (const [more, edit, fold, limit, save, words, otherLanguage] of [
      [
        'More for Hall',
        'Edit',
        'Fitting to voice',
        'Largest reply, in bytes',
        'Save',
        'This must be a number.',
        '简体中文',
      ],
      ['Hall 的更多操作', '编辑', '语音适配', '单次回复上限（字节）', '保存', '这里必须是数字。', 'English'],
    ]) {
      await button(page, more).click();
      await page.getByRole('menuitem', { name: edit }).click();
      await page.getByText(fold).click();
      await field(page, limit).fill('');
      await page.getByText(fold).click();
      await button(dialog(), save).click();
      await see(dialog(), words);
      await visit(page, `/nodes/${id}`);
      await switchLanguage(page, otherLanguage);
    }
    expect((await gateway.node(id)).maxReplyBytes).toBe(8192);
  });
});
