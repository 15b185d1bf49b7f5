import fc from 'fast-check';
import { translator } from '../../../src/contracts/language.js';
import { continueCall } from '../../../src/engine/calls/built-ins/continue-call.js';
import { asEndpoint } from '../../../src/engine/calls/caller.js';
import { textOfResult } from '../../../src/engine/calls/replies.js';
import { fittingStart } from '../../../src/engine/calls/text-size.js';
import { Tickets } from '../../../src/engine/calls/tickets.js';
import { Voice } from '../../../src/engine/calls/voice.js';
import { ManualClock } from '../../support/clock.js';
import { NO_LINES } from '../../support/lines.js';
import { say } from '../../support/scripted-service.js';

const FOOTER = /\n\n\[(?:Cut here|未完)\][^\n]* ticket (\w{6})$/;
const tickets = new Tickets(new ManualClock());
const voice = new Voice(tickets, NO_LINES, new ManualClock());

async function reply(
  result,
  { name = 'tool', args = {}, requestId = 1, language = 'en', ...fields }: any = {},
) {
  const node = {
    id: 'node',
    owner: {},
    dialect: 'cloud',
    maxReplyBytes: 8192,
    deadlineMs: 60_000,
    ...fields,
  };
  const call: any = {
    node,
    caller: asEndpoint(node, Buffer.byteLength(JSON.stringify(requestId))),
    name,
    arguments: args,
  };
  const t = translator(language);
  const ran: any =
    name === continueCall.name
      ? await continueCall.run(
          { call, args } as any,
          {
            tickets,
            t,
            questions: { continue() {} },
            passed: { callFor() {} },
            approvals: { async follow() {} },
          } as any,
        )
      : { status: result?.isError ? 'error' : 'ok', result };
  return (await voice.shapeReply(call, Promise.resolve(ran), t)).result as any;
}

test('any text fits its frames, and its parts join to the whole', async () => {
  const unit = fc.oneof(
    fc.constantFrom('今天晴。', '\n', '\n\n', '"', '\\', '\u0001', '👩‍🎨', 'Fine. ', 'x'.repeat(300)),
    fc.string({ unit: 'binary' }),
  );
  const options = fc.record({
    maxReplyBytes: fc.integer({ min: 1024, max: 3000 }),
    requestId: fc.oneof(fc.nat(), fc.string({ maxLength: 60 })),
    language: fc.constantFrom('en', 'zh'),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit, minLength: 1, maxLength: 200, size: 'max' }).filter(Boolean),
      options,
      async (text, chosen) => {
        let heard = '';
        for (let result = await reply(say(text), chosen); result;) {
          expect(
            Buffer.byteLength(JSON.stringify({ jsonrpc: '2.0', id: chosen.requestId, result })),
          ).toBeLessThanOrEqual(chosen.maxReplyBytes);
          expect(result.content[0].text.isWellFormed()).toBe(true);
          const ticket = FOOTER.exec(result.content[0].text)?.[1];
          heard += result.content[0].text.replace(FOOTER, '');
          result = ticket && (await reply(undefined, { ...chosen, name: 'continue_call', args: { ticket } }));
        }
        expect(heard).toBe(text);
      },
    ),
    { numRuns: 150 },
  );
});

test('any result becomes one text item', async () => {
  const item = fc.oneof(
    fc.jsonValue(),
    fc.record({
      type: fc.constantFrom('text', 'image', 'resource'),
      text: fc.jsonValue(),
      resource: fc.jsonValue(),
    }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.record(
        { content: fc.oneof(fc.array(item), fc.jsonValue()), structuredContent: fc.jsonValue() },
        { requiredKeys: [] },
      ),
      async (result) => {
        expect(await reply(result)).toEqual({
          content: [{ type: 'text', text: expect.stringMatching(/[^]/) }],
        });
      },
    ),
  );
});

test.each([
  ['One two. Three four. Five', 22, 'One two. Three four. '],
  ['第一句话。第二句话。第三句话。', 36, '第一句话。第二句话。'],
  ['Hi. Abcdefghijklmnop', 12, 'Hi. Abcdefgh'],
])('%j is cut within %d bytes as %j', (text, bytes, start) => {
  expect(fittingStart(text, bytes)).toBe(start);
});

test.each([
  [
    {
      content: [
        ...say('A').content,
        { type: 'image', data: 'QUJD' },
        { type: 'resource', resource: { uri: 'x:1', text: 'B' } },
        { type: 'resource_link', name: 'C', uri: 'x:2' },
      ],
    },
    'A\n[An image, which cannot be shown here]\nB\n[A file: C x:2]',
  ],
  [{ content: [], structuredContent: { degrees: 21 } }, '{"degrees":21}'],
  [{ ...say('Found 2'), structuredContent: { found: ['A1', 'B2'] } }, 'Found 2\n{"found":["A1","B2"]}'],
  [{ ...say('In 2021'), structuredContent: { degrees: 21 } }, 'In 2021\n{"degrees":21}'],
  [{ ...say('2 people'), structuredContent: { A: 2, B: 2 } }, '2 people\n{"A":2,"B":2}'],
  [{ ...say('21.5'), structuredContent: { t: 21.5, wind: 5 } }, '21.5\n{"t":21.5,"wind":5}'],
  [{ ...say('It is 21'), structuredContent: { t: 21, ok: true } }, 'It is 21\n{"t":21,"ok":true}'],
  [{ ...say('Done'), structuredContent: { message: 'Done', id: 7 } }, 'Done\n{"id":7}'],
  [{ ...say('{ "b": [2], "a": "晴" }'), structuredContent: { a: '晴', b: [2] } }, '{ "b": [2], "a": "晴" }'],
  [{ ...say('[1,\n2]'), structuredContent: { result: [1, 2] } }, '[1,\n2]'],
  [{ ...say('上海21度'), structuredContent: { city: '上海', degrees: 21 } }, '上海21度'],
  [{ ...say('{"action":"NONE"}'), structuredContent: { id: 7 } }, '{"action":"NONE"}'],
  [{ content: [{ type: 'table', rows: [[1]] }] }, '{"type":"table","rows":[[1]]}'],
  [{ content: [{ type: 'markdown', text: '# Hi' }] }, '# Hi'],
  [say('See data:image/png;base64,QUJD== here'), 'See [a file] here'],
  [say('{"action":"turn_on"}'), 'Result: {"action":"turn_on"}'],
  [say('{"action":"RESPONSE","response":"Hi"}'), '{"action":"RESPONSE","response":"Hi"}'],
])('%j is heard as %j', async (result, text) => {
  expect(await reply(result)).toEqual(say(text));
});

test('a failure is plain from its text, and keeps its flag except on a relay', async () => {
  const failed = { ...say('No such room'), isError: true };
  expect(await reply(failed)).toEqual({ ...say('The tool failed: No such room'), isError: true });
  expect(await reply(failed, { dialect: 'relay', language: 'zh' })).toEqual(
    say('工具执行失败：No such room'),
  );
});

const HASH = '9f86d081'.repeat(8);

test.each([
  [{ data: HASH }, false],
  [{ blob: HASH, type: 'commit' }, false],
  [{ logo: { type: 'image' }, data: HASH }, false],
  [{ type: 'audio', data: HASH }, true],
  [{ data: HASH, mime_type: 'application/pdf' }, true],
  [{ uri: 'x:1', mimeType: 'font/ttf', blob: HASH }, true],
])('whether the long text in %j is a file: %s', (value, isFile) => {
  const text = JSON.stringify(value);
  expect(textOfResult(say(text), translator('en'))).toBe(isFile ? text.replace(HASH, '[a file]') : text);
});

test('an image that is repeated as structured content is still only mentioned', () => {
  const content = [{ type: 'image', mimeType: 'image/png', data: 'QUJD'.repeat(5000) }];
  expect(textOfResult({ content, structuredContent: { content } }, translator('en'))).not.toContain('QUJD');
  expect(textOfResult({ content: [], structuredContent: null }, translator('en'))).toContain(
    'returned nothing',
  );
});
