import fc from 'fast-check';
import { answer, parseRequest } from '../../src/sessions/json-rpc.js';

test('no frame makes the parser throw', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'binary' }), fc.json()),
      (frame) => void expect(parseRequest(frame)).toBeUndefined(),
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
      const reply = JSON.parse(await answer(parseRequest(JSON.stringify(sent)), { ping: () => ({}) }));
      const outcome =
        sent.method === 'ping' ? { result: {} } : { error: { code: -32_601, message: 'Method not found' } };
      expect(reply).toEqual({ jsonrpc: '2.0', id: sent.id, ...outcome });
    }),
  );
});
