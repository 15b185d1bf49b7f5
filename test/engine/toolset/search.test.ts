import fc from 'fast-check';
import { translator } from '../../../src/contracts/language.js';
import { answerSearch } from '../../../src/engine/calls/built-ins/find-tools.js';
import { voiceLimits } from '../../../src/engine/calls/caller.js';
import { jsonBytes } from '../../../src/engine/calls/text-size.js';
import { SYNONYMS } from '../../../src/engine/search/synonyms.js';
import { termsOf } from '../../../src/engine/search/terms.js';
import { searchTools } from '../../../src/engine/toolset/search.js';
import { tool } from '../../support/scripted-service.js';
import { bound, compile, manyTools } from '../../support/toolsets.js';

const described = (name, description, properties?) => ({ ...tool(name, properties), description });
const toolset = compile([
  bound(
    'misc',
    [
      described('search', 'Looks for anything'),
      described('getTrainTimes', 'Departures between two stations'),
      described('forecast', 'The weather of a city'),
      described('recipes', '根据食材推荐菜谱'),
      described('查询油价', '今日各省汽油柴油'),
      described('change', 'Changes a unit', { to: { type: 'string', enum: ['fahrenheit'] } }),
      described('x1', 'Nothing'),
      ...manyTools(30),
    ],
    { overrides: { x1: { description: '给鱼缸喂食' } } },
  ),
  bound('garden', ['begin'], { description: 'Sprinklers' }),
]);
const search = (query) => searchTools(toolset, query).map(({ tool: { name } }) => name);

test.each([
  ['a word of a name', 'trains', 'getTrainTimes'],
  ['a stem', 'departure', 'getTrainTimes'],
  ['a sentence that holds a plain name', 'search the train departures between stations', 'getTrainTimes'],
  ['Chinese', '家里有这些食材', 'recipes'],
  ['a Chinese name', '油价多少', 'cha_xun_you_jia'],
  ['Chinese, for an English tool', '北京的天气怎么样', 'forecast'],
  ['English, for a Chinese tool', 'suggest a dish', 'recipes'],
  ['full-width letters', 'ＷＥＡＴＨＥＲ', 'forecast'],
  ["a parameter's choices", 'fahrenheit', 'change'],
  ["the owner's description", '喂鱼', 'x1'],
  ["the service's description", 'sprinkler', 'begin'],
  ['a part of a name', 'orecas', 'forecast'],
])('finds by %s', (_, query, expected) => expect(search(query)[0]).toBe(expected));

test('names go first, in their order', () => {
  expect(search('report_17, search，report_2').slice(0, 3)).toEqual(['report_17', 'search', 'report_2']);
  expect(search('the weather, with report_9')[0]).toBe('report_9');
  expect([search(''), search('zebra'), search('constructor __proto__')]).toEqual([[], [], []]);
});

test('every synonym is a term that a text can have', () => {
  const words = SYNONYMS.match(/[^\s|]+/g);
  const isTerm = (word) =>
    /^[a-z]+$/.test(word) ? termsOf(word).length === 1 : termsOf(word).includes(word);
  expect(words.filter((word) => !isTerm(word))).toEqual([]);
});

test('the answer fits one reply, and gives the parameters of the best tool however long its texts are', () => {
  const sizes = [fc.integer({ min: 1024, max: 9000 }), fc.nat(3000), fc.nat(10)] as const;
  fc.assert(
    fc.property(...sizes, (maxReplyBytes, length, count) => {
      const description = '"灯"'.repeat(length);
      const names = Array.from({ length: count }, (_, n) => `p${n}`);
      const properties = Object.fromEntries(names.map((name) => [name, { type: 'string', description }]));
      const wordy = compile([bound('s', [described('report_x', description, properties), ...manyTools(30)])]);
      const { text } = answerSearch(
        wordy,
        'report_x',
        voiceLimits({ maxReplyBytes } as any),
        translator('zh'),
      );
      expect(jsonBytes(text)).toBeLessThan(maxReplyBytes - 85);
      expect(Object.keys(JSON.parse(text.split('\n')[1]).parameters.properties)).toEqual(names);
    }),
    { numRuns: 60 },
  );
});
