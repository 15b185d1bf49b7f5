import { tool } from '../../support/scripted-service.js';
import { bound, compile } from '../../support/toolsets.js';

test('a toolset lists the rules of a tool with many parameters, and keeps no copy of those', () => {
  const properties = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`p${n}`, { type: 'string' }]));
  const rules = { wide: { arguments: { p1: { allowed: ['on'] } } } };
  const [listed] = compile([bound('a', [tool('wide', properties)], { rules })]).tools;
  expect(JSON.parse(JSON.stringify(listed)).inputSchema.properties).toEqual({
    ...properties,
    p1: { type: 'string', enum: ['on'] },
  });
  expect(listed.inputSchema).not.toBe(listed.inputSchema);
});
