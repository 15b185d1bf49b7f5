import { jest } from '@jest/globals';
import fc from 'fast-check';
import { translator } from '../../../src/contracts/language.js';
import { Dialogue } from '../../../src/engine/calls/questions/dialogue.js';
import { checkAnswer, fieldsOf } from '../../../src/engine/calls/questions/form.js';
import { Askers } from '../../../src/engine/upstream/mcp/questions.js';

const check = (field, value) =>
  checkAnswer({ a: value }, fieldsOf({ properties: { a: field }, required: ['a'] }));
const FISH = {
  type: 'array',
  maxItems: 2,
  items: {
    anyOf: [
      { const: 'f1', title: 'Tuna' },
      { const: 'f2', title: 'Cod' },
    ],
  },
};

describe('an answer', () => {
  test.each([
    [{ type: 'integer' }, '12', 12],
    [{ type: 'boolean' }, false, false],
    [{ type: 'number', default: 5 }, 0, 0],
    [{ type: 'number', default: 5 }, '', 5],
    [{ type: 'string', enum: ['p1', 'p2'], enumNames: ['猫', '狗'] }, '狗', 'p2'],
    [{ type: 'string', maxLength: 1 }, '😀', '😀'],
    [{ type: 'string', format: 'date' }, '2030-02-28', '2030-02-28'],
    [FISH, 'cod', ['f2']],
  ])('to %j may be %j', (field, given, sent) =>
    expect(check(field, given)).toEqual({ content: { a: sent } }),
  );

  test.each([
    [{ type: 'string' }, undefined],
    [{ type: 'string' }, { deep: 1 }],
    [{ type: 'integer' }, 1.5],
    [{ type: 'integer', maximum: 9 }, 10],
    [{ type: 'string', minLength: 3 }, 'ab'],
    [{ type: 'string', format: 'email' }, 'lan'],
    [{ type: 'string', format: 'date' }, '2030-02-30'],
    [{ type: 'string', enum: ['a', 'b'], enumNames: ['Bank', 'bank'] }, 'BANK'],
    [FISH, ['Tuna', 'Eel']],
    [FISH, ['f1', 'f2', 'f1']],
  ])('to %j may not be %j', (field, given) => expect(check(field, given)).toEqual({ wrong: ['a'] }));

  test('holds only the fields that were asked for, whatever the schema and the answer are', () => {
    fc.assert(
      fc.property(
        fc.dictionary(fc.constantFrom('a', 'b'), fc.jsonValue()),
        fc.jsonValue(),
        (properties, given) => {
          const checked: any = checkAnswer(given, fieldsOf({ properties }));
          expect(Object.keys(properties)).toEqual(expect.arrayContaining(Object.keys(checked.content ?? {})));
        },
      ),
    );
  });
});

test('a question is cancelled after two minutes, and a later one at once, since nobody waits', async () => {
  jest.useFakeTimers();
  try {
    const call: any = { name: 'pay', caller: { front: 'api', agrees: { by: 'program' } } };
    const asker: any = { call, tool: { builtInNames: {} } };
    const dialogue = new Dialogue(call, { onAsking() {}, sendLink: async () => true }, translator('en'));
    dialogue.ended = new Promise(() => {});
    const told = dialogue.next(call.caller);
    const answers = [];
    for (const message of ['Which?', 'Sure?'])
      void dialogue.ask(asker, { message }).then((each) => answers.push(each));
    await told;
    await jest.advanceTimersByTimeAsync(119_000);
    expect(answers).toEqual([]);
    await jest.advanceTimersByTimeAsync(1000);
    expect(answers).toEqual([{ action: 'cancel' }, { action: 'cancel' }]);
  } finally {
    jest.useRealTimers();
  }
});

test('a question is declined while a call that was given up on may be the one that asks', async () => {
  const askers = new Askers();
  const answer = () => askers.answer({}, new AbortController().signal);
  askers.add(async () => ({ action: 'accept' }));
  askers.delete(askers.add(), 0);
  expect(await answer()).toEqual({ action: 'accept' });
  askers.delete(askers.add(), 60_000);
  expect(await answer()).toEqual({ action: 'decline' });
});

test('a call belongs to its conversation also while it has no open question', () => {
  const chat = (...userMessages): any => ({ front: 'chat', agrees: { by: 'repeat', userMessages } });
  const dialogue = new Dialogue({ caller: chat('Pay') } as any, {} as any, translator('en'));
  expect([chat('Pay', 'Savings'), chat('Hello')].map((caller) => dialogue.isOf(caller))).toEqual([
    true,
    false,
  ]);
});
