import { sayFault } from '../../src/contracts/faults.js';
import { phrase, translator } from '../../src/contracts/language.js';
import { invalidInput, Problem } from '../../src/platform/errors/problem.js';

const [en, zh] = [translator('en'), translator('zh')];

const asStored = (problem) => JSON.parse(JSON.stringify(problem.toFault()));

test('a context chooses the translation, and is not shown', () => {
  expect([en('login::Name'), zh('login::Name'), zh('Name')]).toEqual(['Name', '登录名', '名称']);
});

test('a value stays as it is, whatever ICU would make of it', () => {
  const name = "it's '{a}' <b> #";
  expect([en('Edit {name}', { name }), zh('Edit {name}', { name: 8787 })]).toEqual([
    `Edit ${name}`,
    '编辑 8787',
  ]);
});

test('lists and sentences are joined as each language does', () => {
  expect([en.list(['a', 'b', 'c']), zh.list(['a', 'b', 'c'])]).toEqual(['a, b, c', 'a、b、c']);
  expect([en.sentences('A.', false, '', 'B.'), zh.sentences(null, '甲。', '乙。')]).toEqual([
    'A. B.',
    '甲。乙。',
  ]);
});

test('a stored fault gives a reason of ours in each language', () => {
  const fault = asStored(invalidInput(phrase('There is no tool named {name}.', { name: 'lamp' })));
  expect(fault.params.reason).toBe('There is no tool named lamp.');
  expect([sayFault(en, fault), sayFault(zh, fault)]).toEqual([fault.params.reason, '没有名为 lamp 的工具。']);
});

test('a problem that another quotes is translated with it', () => {
  const cause = new Problem('connect_timeout', { host: 'id.example' });
  expect(sayFault(zh, asStored(new Problem('oidc_away', { reason: cause.toPhrase() })))).toBe(
    '无法连接身份提供方。id.example 没有及时响应，请检查网络和防火墙。请稍后再试，密码登录仍然可用。',
  );
});

test("a service's own words are not translated, even if the catalog has them", () => {
  expect(sayFault(zh, new Problem('service_error', { reason: 'Failed' }))).toBe('服务报告了错误：Failed');
});

test.each([
  ['0.2.0 stored', { reasonZh: '旧的原因。' }],
  ['has a template that this release does not know', { reasonTemplate: 'An {old reason.' }],
])('a fault that %s quotes its reason in English', (_, params) => {
  const fault: any = {
    code: 'rule_unfit',
    message: '',
    params: { name: 'lamp', reason: 'An old reason.', ...params },
  };
  expect(sayFault(zh, fault)).toBe('lamp 的规则无法应用。An old reason.');
});

test('a reason is translated with a value that only the translation uses', () => {
  const fault = invalidInput(phrase('and {more, number} more', { more: 1, total: 4 })).toFault();
  expect(sayFault(translator('zh'), fault)).toContain('4');
});

test('a problem that lacks a parameter can still be quoted', () => {
  const reason = new Problem('tls_failed', { host: 'a.test' }).toPhrase();
  expect(invalidInput(reason).message).toContain('a.test');
});
