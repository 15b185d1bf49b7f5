import fc from 'fast-check';
import { MessageLines } from '../../../src/engine/upstream/mcp/message-lines.js';
import { anyText, cuts, inPieces } from '../../support/arbitraries.js';

test("a program's messages are each read once, through any noise and however the pipe cuts them", () => {
  const line = fc.record({
    noise: fc.oneof(anyText, fc.json()),
    prefix: anyText.filter((text) => !text.includes('{')),
    text: anyText,
  });
  fc.assert(
    fc.property(fc.array(line), cuts, (lines, places) => {
      const messages = lines.map(({ text }, id) => ({
        jsonrpc: '2.0',
        id,
        result: { text, resultType: 'complete' },
      }));
      const output = lines
        .map(({ noise, prefix }, n) => `${noise}\n${prefix}${JSON.stringify(messages[n])}\r\n`)
        .join('');
      const reader = new MessageLines();
      expect(inPieces(output, places).flatMap((piece) => reader.read(piece))).toEqual(messages);
    }),
  );
});

test('a JSON log line is no answer, unless the handshake also came without `jsonrpc`', () => {
  const read = (...lines) =>
    new MessageLines().read(Buffer.from(`${lines.map((line) => JSON.stringify(line)).join('\n')}\n`));
  const bare = { id: 1, result: { started: true } };
  expect(read(bare, { id: null, error: 'cache miss' }, [bare])).toEqual([]);
  expect(read({ id: 0, result: { protocolVersion: '2024-11-05' } }, bare)).toHaveLength(2);
});

test('a line with too many values fails the request that it answers, wherever its id stands', () => {
  const line = { result: { id: 1, text: '"}]\\', list: Array(1_100_000).fill(0) }, jsonrpc: '2.0', id: 7 };
  expect(new MessageLines().read(Buffer.from(`${JSON.stringify(line)}\n`))).toMatchObject([
    { id: 7, error: { message: expect.stringContaining('1048576 values') } },
  ]);
});
