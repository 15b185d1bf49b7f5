import { eventually, until } from '../support/basics.js';
import { button, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { Gateway, namesOf } from '../support/gateway.js';
import { parcelList } from '../support/parcels.js';
import { describeWith } from '../support/programs.js';
import { phrasesFor, startProviderFor } from '../support/provider.js';
import { say, ScriptedService, tool } from '../support/scripted-service.js';
import { manyTools } from '../support/toolsets.js';

describeWith('chromium')('many tools and long answers in the dashboard', () => {
  let gateway, page, strays;

  beforeAll(async () => {
    gateway = await Gateway.start();
    ({ page, strays } = await openDashboard(gateway, '/nodes'));
  });

  const overridesOf = async (node) =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items[0].overrides;

  test('200 tools are fitted by a button, then searched, pinned, tried and chosen', async () => {
    const forecast = {
      ...tool('forecast', { city: { type: 'string' } }),
      description: 'The weather of a city',
    };
    const scripted = await ScriptedService.start([...manyTools(199), forecast]);
    const service = await gateway.addService({ url: scripted.url });
    const node = await gateway.addNode({ listing: 'all' }, [service]);
    await visit(page, `/nodes/${node.id}`);
    await button(page, 'Fit the list').click();
    await see(page, 'Listed (3)');
    await expectPresentable(page, 'folded');

    await page.getByText('Behind the search (200)').click();
    await button(page, 'Pin report_49 to the list').waitFor();
    expect(await page.getByRole('listitem').count()).toBeLessThan(60);
    await page.evaluate(() => {
      for (const n of [3, 4]) document.querySelector<HTMLElement>(`[aria-label^="Pin report_${n} "]`).click();
    });
    await see(page, 'Listed (5)');

    await field(page, 'Search').fill('明天的天气');
    await button(page, 'Pin forecast to the list').waitFor();
    await page.getByText('The reply that the model would get').click();
    await see(page, '"name":"forecast"');
    await page.getByRole('searchbox').scrollIntoViewIfNeeded();
    await expectPresentable(page, 'tool-search');
    await button(page, 'Try forecast').click();
    await field(page, 'city').fill('Oslo');
    await button(page, 'Run').click();
    await see(page, 'forecast ran with');

    await page.getByRole('tab', { name: 'Tools', exact: true }).click();
    await button(page, 'Pin report_3 to the list').click();
    await see(page, 'Listed (4)');
    await button(page, `Choose the tools of ${service.name}`).click();
    const dialog = page.getByRole('dialog');
    await field(dialog, 'Search').fill('weather');
    await field(dialog, 'forecast').uncheck();
    await expectPresentable(page, 'choosing-of-many');
    await button(dialog, 'Save').click();
    await see(page, 'Behind the search (198)');
    const { tools } = await gateway.api('GET', `/mcp-servers/${node.id}/tools`);
    expect([namesOf(tools), strays]).toEqual([['report_4', 'find_tools', 'use_tool'], []]);
  });

  test('phrases are offered once there is a provider, and are written, edited and deleted', async () => {
    const scripted = await ScriptedService.start(['outlook', 'lamp']);
    const { id, name } = await gateway.addService({ name: 'phrased', url: scripted.url });
    await visit(page, '/services');
    await button(page, name).click();
    await see(page, 'Does outlook');
    expect(await page.getByText(/phrases/).count()).toBe(0);

    const provider = await startProviderFor(gateway);
    const said = { en: ['do I need an umbrella', 'will it be cold tomorrow'], vi: ['có cần mang ô không'] };
    provider.script = (request) => ({
      text: phrasesFor(request, (each) => (each === 'outlook' ? said : [])),
    });
    await see(page, 'for 2 tools, in English');
    expect(provider.requests).toEqual([]);
    await button(page, 'Write phrases').click();
    await see(page, 'no usable phrases for 1 tool');
    await see(page, 'do I need an umbrella');
    await expectPresentable(page, 'phrases');

    await button(page, 'Edit the phrases of lamp').click();
    const dialog = page.getByRole('dialog');
    await field(dialog, 'Phrases').fill('x'.repeat(101));
    await button(dialog, 'Save').click();
    await see(dialog, 'at most 100 characters');
    await field(dialog, 'Phrases').fill('it is dark\n\nlights on\n');
    await expectPresentable(page, 'phrases-edit');
    await button(dialog, 'Save').click();
    await see(page, 'it is dark · lights on');
    await dialog.waitFor({ state: 'hidden' });

    await button(page, 'Delete all phrases').click();
    await button(dialog, 'Delete').click();
    await see(page, 'for 2 tools, in English');
    const { items } = await gateway.api('GET', `/mcp-services/${id}/phrases`);
    expect(items.flatMap(({ phrases }) => phrases)).toEqual([]);
  });

  test('a node that is made there fits its list', async () => {
    await visit(page, '/nodes');
    await button(page, 'Add a node').click();
    await field(page, 'Name').fill('made here');
    await button(page, 'Save').click();
    const node = await until(async () => (await gateway.api('GET', '/mcp-servers?q=made here')).items[0]);
    expect(node.listing).toBe('fit');
  });

  test('ticking fields of a real result writes its selection, which keeps what others changed', async () => {
    const scripted = await ScriptedService.start(['parcels']);
    scripted.onCall = () => say(parcelList());
    const { node } = await gateway.nodeWith({ url: scripted.url });
    await visit(page, `/nodes/${node.id}?tab=try`);
    const dialog = page.getByRole('dialog');
    await button(page, 'Run').click();
    await button(page, 'Shorten the answer').click();
    await field(dialog, 'Expression').fill('gone');
    await see(dialog, 'It matches nothing');
    await field(dialog, 'Expression').fill('data.[');
    await button(dialog, 'Save').click();
    await see(dialog, 'not valid JMESPath');
    await expectPresentable(page, 'select-failing');

    for (const name of ['收件人', 'status']) await field(dialog, name).check();
    const select = '{data: data.{parcels: parcels[*].{"收件人": "收件人", status: status}}}';
    expect(await field(dialog, 'Expression').inputValue()).toBe(select);
    await see(dialog, /^\d{5} bytes before, \d{4} after/);
    await expectPresentable(page, 'select');
    const [{ id }] = (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items;
    await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${id}`, {
      overrides: { parcels: { isPinned: true } },
    });
    await button(dialog, 'Save').click();
    await see(dialog, 'changed elsewhere');
    await button(dialog, 'Save').click();
    await eventually(async () =>
      expect(await overridesOf(node)).toEqual({ parcels: { isPinned: true, select } }),
    );

    await dialog.waitFor({ state: 'hidden' });
    await button(page, 'Shorten the answer').click();
    await eventually(async () =>
      expect([await field(dialog, 'status').isChecked(), await field(dialog, 'id').isChecked()]).toEqual([
        true,
        false,
      ]),
    );
    await page.keyboard.press('Escape');

    scripted.onCall = () => say('Closed today');
    await gateway.api('POST', `/mcp-servers/${node.id}/call?as=endpoint`, { name: 'parcels' });
    await see(page, 'its selection was not applied');
    expect(strays).toEqual([]);
  });
});
