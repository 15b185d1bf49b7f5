import fc from 'fast-check';
import { recordOf } from '../../../src/engine/calls/record.js';
import { redactor } from '../../../src/platform/secrets/redaction.js';

const SECRET = 'k3y-4-the-service';

function loggedResult(result, redact = redactor([SECRET])) {
  const call = { node: { owner: {} }, caller: {}, name: 'a', arguments: {} };
  const outcome = { status: 'ok', result, route: { service: {}, tool: 'a', arguments: {}, redact } };
  return recordOf({ call, outcome, reply: { result, adaptations: [] }, startedAt: 0 } as any, true).result;
}

test('of a large result, only the start is masked', () => {
  let read = 0;
  const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, note: 'a:'.repeat(20) }));
  const whole = JSON.stringify({ rows });
  expect(loggedResult({ rows }, (text) => ((read += text.length), text))).toBe(
    `${whole.slice(0, 4000)}… (${whole.length} characters)`,
  );
  expect(read).toBeLessThan(10_000);
});

test('wherever a result is clipped, it is the start of the whole, and shows no part of a secret', () => {
  const piece = fc.oneof(
    fc.nat(3000).map((length) => 'x'.repeat(length)),
    fc.constant(` ${SECRET} `),
  );
  fc.assert(
    fc.property(fc.array(fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''))), (texts) => {
      const [start] = loggedResult({ texts }).split('…');
      expect(start).toBe(JSON.stringify({ texts }).replaceAll(SECRET, '***').slice(0, 4000));
    }),
  );
});
