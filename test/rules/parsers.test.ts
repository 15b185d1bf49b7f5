import { createServer } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { mergeDelta } from '../../src/contracts/chat-messages.js';
import { MessageLines } from '../../src/engine/upstream/transports/message-lines.js';
import { readBackup, writeBackup } from '../../src/features/backup/backup-file.js';
import { readNodeRows } from '../../src/features/fleet/node-rows.js';
import { Provider } from '../../src/fronts/openai/provider.js';
import { Problem, StartupError } from '../../src/platform/errors/problem.js';
import { Sealer } from '../../src/platform/secrets/sealer.js';
import { serve } from '../support/basics.js';

const cuts = fc.array(fc.nat(), { maxLength: 8 });
const inPieces = (text, places) => {
  const bytes = Buffer.from(text);
  const ends = [...places.map((place) => place % (bytes.length + 1)).toSorted((a, b) => a - b), bytes.length];
  return ends.map((end, n) => bytes.subarray(ends[n - 1] ?? 0, end));
};
const anyText = fc.string({ unit: 'grapheme' });
const textFrom = (...units) => fc.string({ unit: fc.constantFrom(...units), size: 'medium' });

test("a program's messages are each read once, through any noise and however the pipe cuts them", () => {
  const line = fc.record({
    noise: fc.oneof(anyText, fc.json()),
    prefix: anyText.filter((text) => !text.includes('{')),
    text: anyText,
  });
  fc.assert(
    fc.property(fc.array(line), cuts, (lines, places) => {
      const messages = lines.map(({ text }, id) => ({ jsonrpc: '2.0', id, result: { text } }));
      const output = lines
        .map(({ noise, prefix }, n) => `${noise}\n${prefix}${JSON.stringify(messages[n])}\r\n`)
        .join('');
      const reader = new MessageLines();
      expect(inPieces(output, places).flatMap((piece) => reader.read(piece))).toEqual(messages);
    }),
  );
});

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

test('any list of nodes gives rows or an explained failure', () => {
  fc.assert(
    fc.property(
      textFrom('wss://a/?token=1', ',', ';', '\t', '"', '\n', '\r', ' ', '地址', 'name', '：', '#', '\uFEFF'),
      (text) => {
        const outcome = attempt(() => readNodeRows(text));
        expect(outcome instanceof Problem || Array.isArray(outcome)).toBe(true);
      },
    ),
  );
});

test('a backup that is cut or changed anywhere is refused before its passphrase is tried, unless what it holds is intact', () => {
  const tables = {
    nodes: [{ id: 'a', name: '厨房' }],
    services: [],
    bindings: [],
    declared_addresses: [],
    tokens: [],
    properties: [],
  };
  const backup = { configuration: { migration: '0001_initial', tables }, envFiles: {} };
  const text = writeBackup(backup, new Sealer('key'), 'passphrase');
  const content = (file) => (({ salt, data }) => salt + data)(JSON.parse(file));
  expect(readBackup(text)('passphrase')).toMatchObject(backup);
  fc.assert(
    fc.property(
      fc.nat(text.length),
      fc.oneof(fc.nat(3), fc.constant(text.length)),
      fc.string({ maxLength: 2 }),
      (at, removed, added) => {
        const changed = text.slice(0, at) + added + text.slice(at + removed);
        expect(
          attempt(() => readBackup(changed)) instanceof StartupError || content(changed) === content(text),
        ).toBe(true);
      },
    ),
    { numRuns: 2000 },
  );
});

function attempt(step) {
  try {
    return step();
  } catch (error) {
    return error;
  }
}
