import fc from 'fast-check';
import { Dispatcher } from '../../../src/fronts/sessions/dispatcher.js';

async function repliesTo(frame) {
  const sent = [];
  await new Dispatcher(
    (reply) => sent.push(JSON.parse(reply)),
    ({ request }) => (request.method === 'ping' ? {} : undefined),
  ).receive(frame, { id: 'owner', role: 'admin' });
  return sent;
}

test('a frame that is no request gets no reply', async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), async (frame) =>
      expect(await repliesTo(frame)).toEqual([]),
    ),
  );
});

test('a request gets one reply with its id, whatever its params are', async () => {
  const request = fc.record({
    id: fc.oneof(fc.nat(), fc.string()),
    method: fc.constantFrom('ping', 'other', '__proto__', 'toString'),
    params: fc.jsonValue(),
  });
  await fc.assert(
    fc.asyncProperty(request, async (sent) => {
      const outcome =
        sent.method === 'ping' ? { result: {} } : { error: { code: -32_601, message: 'Method not found' } };
      expect(await repliesTo(JSON.stringify(sent))).toEqual([{ jsonrpc: '2.0', id: sent.id, ...outcome }]);
    }),
  );
});
