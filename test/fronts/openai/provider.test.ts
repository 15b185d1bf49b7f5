import { createServer } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { mergeDelta } from '../../../src/contracts/chat-messages.js';
import { Provider } from '../../../src/fronts/openai/provider.js';
import { Problem } from '../../../src/platform/errors/problem.js';
import { anyText, cuts, inPieces, textFrom } from '../../support/arbitraries.js';
import { serve } from '../../support/basics.js';

describe("a provider's event stream", () => {
  let provider, pieces;
  async function chunksOf(text, places) {
    pieces = inPieces(text, places);
    const chunks = [];
    for await (const chunk of provider.stream({}, new AbortController().signal)) chunks.push(chunk);
    return chunks;
  }

  beforeAll(async () => {
    async function reply(response) {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const piece of pieces) await nextTurn(response.write(piece));
      response.end();
    }
    const { port } = await serve(createServer((_, response) => void reply(response)));
    provider = new Provider({ baseUrl: `http://127.0.0.1:${port}`, apiKey: '', model: 'm' });
  });

  test('gives the same text however it is cut, with any line ending', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(anyText),
        fc.constantFrom('\n', '\r\n', '\r'),
        cuts,
        async (texts, end, places) => {
          const events = [...texts.map((content) => JSON.stringify({ content })), '[DONE]'];
          const chunks = await chunksOf(
            events.map((data) => `data: ${data}${end}${end}: ping${end}`).join(''),
            places,
          );
          expect(chunks.reduce(mergeDelta, { content: '' }).content).toBe(texts.join(''));
        },
      ),
    );
  });

  test('that is garbled ends in objects or in an explained failure', async () => {
    const garbage = textFrom(
      'data: ',
      '\n',
      '\n\n',
      '{}',
      '{"error":',
      '[DONE]',
      'null',
      '}',
      '"',
      '\0',
      '想',
    );
    await fc.assert(
      fc.asyncProperty(garbage, cuts, async (text, places) => {
        const outcome = await chunksOf(text, places).catch((error) => error);
        expect(outcome instanceof Problem || outcome.every((chunk) => typeof chunk === 'object')).toBe(true);
      }),
    );
  });
});

test('two streamed calls that have neither index nor id stay two', () => {
  const calls = ['a', 'b'].map((name) => ({ id: '', function: { name, arguments: '{}' } }));
  expect(mergeDelta({}, { tool_calls: calls })).toEqual({ tool_calls: calls });
});

test.each<any>([
  [
    '`{}` and then the real arguments',
    [
      ['1', 'f', '{}'],
      ['', '', '{"a":'],
      ['', '', '1}'],
    ],
    ['{"a":1}'],
  ],
  [
    'the same with the id and the name again',
    [
      ['1', 'f', '{}'],
      ['1', 'f', '{"a":1}'],
    ],
    ['{"a":1}'],
  ],
  [
    'the real arguments and then `{}`',
    [
      ['1', 'f', '{"a":1}'],
      ['', '', '{}'],
    ],
    ['{"a":1}'],
  ],
  [
    'an empty object inside the arguments',
    [
      ['1', 'f', '{"a":'],
      ['', '', '{}'],
      ['', '', '}'],
    ],
    ['{"a":{}}'],
  ],
  [
    'a whole call that is repeated under its id',
    [
      ['1', 'f', '{"a":1}'],
      ['1', 'f', '{"a":1}'],
    ],
    ['{"a":1}'],
  ],
  [
    'pieces and then the whole under one id',
    [
      ['1', 'f', '{"a": '],
      ['', '', '1}'],
      ['1', 'f', '{"a":1}'],
    ],
    ['{"a":1}'],
  ],
  [
    '`{}` twice, the first with an id',
    [
      ['1', 'f', '{}'],
      ['', 'f', '{}'],
    ],
    ['{}'],
  ],
  [
    'a name in a last, empty piece',
    [
      ['', 'f', '{"a":1}'],
      ['', 'f', ''],
    ],
    ['{"a":1}'],
  ],
  [
    'whole calls with empty ids',
    [
      ['', 'f', '{"a":1}'],
      ['', 'f', '{"a":2}'],
      ['', 'f', '{"a":2}'],
    ],
    ['{"a":1}', '{"a":2}', '{"a":2}'],
  ],
  [
    'a second call in pieces',
    [
      ['', 'f', '{"a":1}'],
      ['', 'f', ''],
      ['', '', '{"a"'],
      ['', '', ':2}'],
    ],
    ['{"a":1}', '{"a":2}'],
  ],
])('streamed calls are merged from %s', (_, pieces, expected) => {
  const deltas = pieces.map(([id, name, text]) => ({
    tool_calls: [{ index: 0, id, function: { name, arguments: text } }],
  }));
  expect(deltas.reduce(mergeDelta, {}).tool_calls.map((call) => call.function)).toEqual(
    expected.map((text) => ({ name: 'f', arguments: text })),
  );
});
