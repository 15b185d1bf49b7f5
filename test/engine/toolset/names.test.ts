import fc from 'fast-check';
import { faultsInTools } from '../../../src/simulator/rules.js';
import { bound, compile } from '../../support/toolsets.js';

const offeredIn = ({ routes }) => [...routes.values()].filter(({ kind }) => kind === 'service');
const namesOf = (services) => offeredIn(compile(services)).map((entry) => entry.tool.name);

test.each([
  [
    ['查询天气', 'get.用户Info', 'café'],
    ['cha_xun_tian_qi', 'get_yong_hu_Info', 'cafe'],
  ],
  [
    ['bật_đèn', 'Đóng cửa'.normalize('NFD'), 'включить_свет'],
    ['bat_den', 'Dong_cua', 'vklyuchit_svet'],
  ],
  [
    ['get_weather', 'continue-call'],
    ['jia_get_weather', 'jia_continue-call'],
  ],
  [
    ['a.b', 'a_b', 'a-b'],
    ['jia_a_b', 'a_b', 'jia_a-b_2'],
  ],
  [
    ['🎵', '🎶'],
    ['tool', 'jia_tool'],
  ],
])('%j of the service 家 become %j', (names, expected) => {
  expect(namesOf([bound('家', names)])).toEqual(expected);
});

test("a name that the user chose goes before the service's own", () => {
  expect(namesOf([bound('s', ['a', 'b'], { overrides: { b: { name: 'a' } } })])).toEqual(['s_a', 'a']);
});

const name = fc.oneof(
  fc.string({ unit: fc.constantFrom('a', 'b', '_', '-', '.', '啊', '2'), minLength: 1, maxLength: 4 }),
  fc.string({ unit: 'binary', minLength: 1 }),
  fc.constantFrom('play_music', 'a'.repeat(64), 'a'.repeat(65), '__proto__'),
);
const services = fc
  .uniqueArray(fc.tuple(name, fc.uniqueArray(name, { maxLength: 8 })), {
    selector: ([service]) => service,
    maxLength: 4,
  })
  .map((all) => all.map(([service, names]) => bound(service, names)));

test('any set of names comes out legal, distinct and routed', () => {
  fc.assert(
    fc.property(services, (all) => {
      const { tools, routes } = compile(all);
      expect([...faultsInTools('cloud', tools as any), ...faultsInTools('relay', tools as any)]).toEqual([]);
      expect(offeredIn({ routes }).map(({ serviceId, original }) => [serviceId, original.name])).toEqual(
        all.flatMap(({ service }) => service.catalog.tools.map((each) => [service.id, each.name])),
      );
    }),
  );
});

test('neither adding a binding nor switching one off moves a name', () => {
  fc.assert(
    fc.property(services, (all) => {
      const names = namesOf(all);
      const before = namesOf(all.slice(0, -1));
      expect(names.slice(0, before.length)).toEqual(before);
      const rest = namesOf(all.map((each, index) => ({ ...each, isActive: index > 0 })));
      expect(names.slice(names.length - rest.length)).toEqual(rest);
    }),
  );
});

test('a built-in is callable in its views, also where it is not listed, and costs tokens only where it is', () => {
  const summary = ({ tools, routes, tokens }) => [
    tools.map((each) => each.name),
    [...routes.keys()],
    tokens > 0,
  ];
  expect(summary(compile([]))).toEqual([[], ['continue_call'], false]);
  expect(summary(compile([bound('s', ['a'])]))).toEqual([
    ['a', 'continue_call'],
    ['a', 'continue_call'],
    true,
  ]);
  expect(summary(compile([bound('s', ['a'])], undefined, { view: 'chat' }))).toEqual([
    ['a'],
    ['a', 'continue_call'],
    true,
  ]);
});
