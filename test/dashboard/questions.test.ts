import { inputRequired } from '@modelcontextprotocol/server';
import { button, choose, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { startModern } from '../support/real-services.js';
import { say } from '../support/scripted-service.js';

const titled = (titles) => Object.entries(titles).map(([value, title]) => ({ const: value, title }));
const SCHEMA: any = {
  type: 'object',
  properties: {
    account: { type: 'string', title: 'Account', oneOf: titled({ a1: 'Savings', a2: 'Household' }) },
    speed: { type: 'string', enum: ['s', 'f'], enumNames: ['Slow', 'Fast'], default: 's' },
    amount: { type: 'integer', title: 'Amount', maximum: 50 },
    receipts: { type: 'array', title: 'Receipts', items: { anyOf: titled({ m: 'By mail', p: 'On paper' }) } },
    isUrgent: { type: 'boolean', default: false },
  },
  required: ['account', 'amount'],
};

describeWith('chromium')("a service's question in the tester", () => {
  let page, node;
  const replies = [];

  beforeAll(async () => {
    const gateway = await Gateway.start();
    const { url } = await startModern((server) =>
      server.registerTool('pay', {}, ({ mcpReq: { inputResponses } }) => {
        const question = inputRequired.elicit({ message: 'From which account?', requestedSchema: SCHEMA });
        if (!inputResponses) return inputRequired({ inputRequests: { question } });
        replies.push(inputResponses.question);
        return say(`The bank got: ${inputResponses.question.action}`);
      }),
    );
    node = await gateway.addNode({}, [await gateway.addService({ url })]);
    ({ page } = await openDashboard(gateway, '/nodes'));
  });

  beforeEach(async () => {
    replies.length = 0;
    await visit(page, `/nodes/${node.id}?tab=try&tool=pay`);
    await button(page, 'Run').click();
    await see(page, 'From which account?');
  });

  test('is a form, which keeps what was typed after an invalid answer', async () => {
    await choose(page, 'Account *', 'Household');
    await field(page, 'Amount *').fill('500');
    await choose(page, 'Receipts', 'On paper');
    await page.keyboard.press('Escape');
    await button(page, 'Answer').click();
    await see(page.getByRole('alert'), 'amount');
    await expectPresentable(page, 'question');
    await field(page, 'Amount *').fill('5');
    await button(page, 'Answer').click();
    await see(page, 'The bank got: accept');
    expect(replies).toEqual([
      {
        action: 'accept',
        content: { account: 'a2', speed: 's', amount: 5, receipts: ['p'], isUrgent: false },
      },
    ]);
    await page.getByRole('tab', { name: 'Activity' }).click();
    await see(page, 'asked a question');
    expect(await page.getByRole('listitem').getByText('Held by a rule').count()).toBe(0);
  });

  test('can be declined with its required fields empty', async () => {
    await button(page, 'Decline').click();
    await see(page, 'The bank got: decline');
  });
});
