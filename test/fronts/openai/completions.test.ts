import OpenAI, { APIUserAbortError } from 'openai';
import { until } from '../../support/basics.js';
import { openPage } from '../../support/browser.js';
import { Gateway, textOf } from '../../support/gateway.js';
import { describeWith } from '../../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../../support/provider.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

let gateway, provider, scripted, node, key, client;
const messages = [{ role: 'user', content: '天气怎么样？' }];
const clientOf = ({ id }, apiKey) =>
  new OpenAI({ baseURL: `${gateway.url}/openai/${id}/v1`, apiKey, maxRetries: 0 });
const setProvider = () =>
  gateway.api('PUT', '/chat-provider', {
    baseUrl: provider.baseUrl,
    apiKey: PROVIDER_KEY,
    model: 'scripted',
  });

beforeAll(async () => {
  [gateway, provider, scripted] = await Promise.all([
    Gateway.start(),
    startProvider(),
    ScriptedService.start([tool('get_weather', { city: { type: 'string' } }), '查询']),
  ]);
  node = await gateway.addNode({}, [await gateway.addService({ url: scripted.url })]);
  ({ key } = await gateway.api('POST', '/keys', { name: 'app', nodeId: node.id, mayChat: true }));
  client = clientOf(node, key);
});

beforeEach(() => {
  provider.script = () => ({ text: 'OK' });
  scripted.runs.length = 0;
  scripted.onCall = ({ name, arguments: { city } }) => say(`${city ?? name}: 晴`);
});

afterEach(() => gateway.api('DELETE', '/chat-provider'));

test('without a provider it says so; a wrong key keeps its status and is not echoed; the right one is kept', async () => {
  await expect(client.models.list()).rejects.toMatchObject({ status: 409, code: 'provider_missing' });
  await gateway.api('PUT', '/chat-provider', {
    baseUrl: provider.baseUrl,
    apiKey: 'mistyped-secret',
    model: 'scripted',
  });
  await expect(client.models.list()).rejects.toMatchObject({
    status: 401,
    code: 'invalid_api_key',
    message: expect.stringContaining('Bearer ***'),
  });

  const shown = await gateway.api('PUT', '/chat-provider', {
    baseUrl: `${provider.baseUrl}/chat/completions`,
    apiKey: PROVIDER_KEY,
    model: 'scripted',
  });
  expect(shown).toEqual({ baseUrl: provider.baseUrl, apiKey: '***', model: 'scripted' });
  await gateway.api('POST', '/chat-provider/test', await gateway.api('PUT', '/chat-provider', shown));
  expect((await client.models.list()).data).toMatchObject([{ id: 'scripted' }]);
  await expect(clientOf(await gateway.addNode(), key).models.list()).rejects.toMatchObject({ status: 403 });
});

describe.each([true, false])('with stream %s', (stream) => {
  const complete = (more = {}, options?) => {
    const body = { model: 'scripted', messages, ...more };
    return stream
      ? client.chat.completions
          .stream({ ...body, stream_options: { include_usage: true } }, options)
          .finalChatCompletion()
      : client.chat.completions.create(body, options);
  };

  beforeEach(setProvider);

  test('two calls run in parallel, the model answers from them, and usage is summed', async () => {
    provider.calls([
      ['get_weather', { city: '上海' }],
      ['cha_xun', ''],
    ]);
    const release = scripted.hold();
    const pending = complete({ tool_choice: 'required', enable_search: true });
    await until(() => scripted.runs.length === 2);
    release();
    const { choices, usage } = await pending;
    expect(choices).toMatchObject([
      { finish_reason: 'stop', message: { role: 'assistant', content: '上海: 晴 | 查询: 晴' } },
    ]);
    expect(choices[0].message.tool_calls ?? []).toEqual([]);
    expect(usage).toEqual({
      prompt_tokens: 20,
      completion_tokens: 10,
      total_tokens: 30,
      prompt_tokens_details: { cached_tokens: 2 },
    });
    expect(provider.requests.map(({ tool_choice, enable_search }) => [tool_choice, enable_search])).toEqual([
      ['required', true],
      [undefined, true],
    ]);
  });

  test("the caller's own tools are returned, and nothing runs beside them", async () => {
    provider.calls([
      ['cha_xun', {}],
      ['get_weather', { city: 'Oslo' }],
    ]);
    const { choices } = await complete({
      tools: [{ type: 'function', function: { name: 'get_weather', parameters: { type: 'object' } } }],
    });
    expect(choices).toMatchObject([
      {
        finish_reason: 'tool_calls',
        message: { tool_calls: [{ function: { name: 'get_weather', arguments: '{"city":"Oslo"}' } }] },
      },
    ]);
    expect(scripted.runs).toEqual([]);
  });

  test('broken arguments, an unknown tool and a failed call go back to the model', async () => {
    provider.calls([
      ['get_weather', '{"city":'],
      ['invented', {}],
      ['cha_xun', {}],
    ]);
    scripted.onCall = () => Promise.reject(new Error('No signal'));
    expect((await complete()).choices[0].message.content).toMatch(
      /^Error: .*not a valid JSON.* \| Error: .*no tool named invented.* \| Error: .*No signal/,
    );
  });

  test('a model that never answers is stopped at ten rounds', async () => {
    provider.requests.length = 0;
    provider.script = () => ({ calls: [['cha_xun', {}]] });
    await expect(complete()).rejects.toThrow('10 rounds');
    expect([provider.requests[9].tool_choice, scripted.runs.length]).toEqual(['none', 9]);
  });

  test.each([
    ['is told to use none', 'none', 0],
    ['has had its ten rounds', 'auto', 9],
  ])('a model that ignores the choice, as on Ollama, answers when it %s', async (_, tool_choice, runs) => {
    provider.script = ({ tools }) => (tools ? { calls: [['cha_xun', {}]] } : { text: 'Enough' });
    expect((await complete({ tool_choice })).choices[0].message.content).toBe('Enough');
    expect(scripted.runs).toHaveLength(runs);
  });

  test.each<any>([
    [
      "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
      (body) => body.max_completion_tokens === 50 && !body.max_tokens,
    ],
    [
      'The `reasoning_content` in the thinking mode must be passed back to the API.',
      (body) => body.messages.every((each) => each.role !== 'assistant' || 'reasoning_content' in each),
    ],
    [
      "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.",
      (body) => body.reasoning_effort === 'none',
    ],
    ['This model does not support tool_choice.', (body) => !body.tool_choice],
  ])(
    'a request that is refused with "%s" is mended, once for all its rounds',
    async (refusal, isAccepted) => {
      provider.calls([['cha_xun', {}]]);
      const { script } = provider;
      provider.script = (body) => (isAccepted(body) ? script(body) : { refusal });
      const history = [...messages, { role: 'assistant', content: '哪里？' }, ...messages];
      const { choices } = await complete({ messages: history, max_tokens: 50, tool_choice: 'auto' });
      expect([choices[0].message.content, provider.requests.length]).toEqual(['查询: 晴', 3]);

      provider.script = () => ({ refusal });
      await expect(complete({ messages: history, max_tokens: 50 })).rejects.toThrow(refusal);
    },
  );

  test.each([
    { type: 'function', function: { name: 'cha_xun' } },
    {
      type: 'allowed_tools',
      allowed_tools: { mode: 'auto', tools: [{ type: 'function', function: { name: 'cha_xun' } }] },
    },
  ])('a choice of the type $type keeps any other tool from running', async (tool_choice) => {
    provider.calls([['get_weather', { city: 'Oslo' }]]);
    expect((await complete({ tool_choice })).choices[0].message.content).toContain('no tool named');
    expect(scripted.runs).toEqual([]);
  });

  test("a provider's error keeps its status and its shape", async () => {
    provider.script = () => ({ status: 429 });
    await expect(complete()).rejects.toMatchObject({
      status: 429,
      code: 'rate_limit_exceeded',
      error: { message: 'Slow down' },
    });
  });

  test('a caller that hangs up cancels its tool', async () => {
    provider.calls([['cha_xun', {}]]);
    scripted.hold();
    const cancelled = scripted.count('notifications/cancelled');
    const hangUp = new AbortController();
    const pending = complete({}, { signal: hangUp.signal }).catch((error) => error);
    await until(() => scripted.runs.length);
    hangUp.abort();
    await until(() => scripted.count('notifications/cancelled') > cancelled);
    expect([await pending, provider.requests.length]).toEqual([expect.any(APIUserAbortError), 1]);
  });
});

test('a stream that is cut in the middle of a call runs nothing, and ends with an error', async () => {
  await setProvider();
  provider.calls([['get_weather', { city: 'Oslo' }]], { cut: true });
  await expect(
    client.chat.completions.stream({ model: 'scripted', messages }).finalChatCompletion(),
  ).rejects.toThrow('no complete answer');
  expect(scripted.runs).toEqual([]);
});

test('a node with no tools sends no tools field, and the default model fills in', async () => {
  await setProvider();
  provider.script = () => ({ text: 'Hi' });
  await clientOf(await gateway.addNode(), gateway.env.SWITCHBOARD_API_KEY).chat.completions.create({
    messages,
    tools: [],
    tool_choice: 'auto',
  } as any);
  expect(provider.requests.at(-1)).toEqual({ model: 'scripted', messages });
});

describeWith('chromium')('from a page on another origin', () => {
  test("a node's key lists function definitions and runs one, and no admin route answers", async () => {
    const { page } = await openPage();
    scripted.intercept = (_, response, request) =>
      request.url === '/page' &&
      response.writeHead(200, { 'content-type': 'text/html' }).end('<p>An app</p>');
    await page.goto(scripted.url.replace('/mcp', '/page'));
    const ask = (path, body?) =>
      page.evaluate(
        ([url, init]) => fetch(url, init).then((response) => response.json(), String),
        [
          `${gateway.url}/api/mcp-servers/${node.id}${path}`,
          {
            method: body ? 'POST' : 'GET',
            body,
            headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
          },
        ],
      );
    expect((await ask('/tools?format=openai')).tools).toMatchObject([
      { type: 'function', function: { name: 'get_weather', parameters: { type: 'object' } } },
      { function: { name: 'cha_xun' } },
    ]);
    expect(textOf(await ask('/call', '{"name":"get_weather","arguments":{"city":"Oslo"}}'))).toBe('Oslo: 晴');
    expect(await ask('/bindings')).toBe('TypeError: Failed to fetch');
  });
});

test('a call that the token limit cut off before its arguments is not run', async () => {
  await setProvider();
  provider.calls([['get_weather', '']], { finish: 'length' });
  const { choices } = await client.chat.completions.create({ model: 'scripted', messages });
  expect([choices[0].message.content, scripted.runs]).toEqual([expect.stringContaining('Call it again'), []]);
});

test('a name that starts with a digit is renamed for chat alone, and the old name still works', async () => {
  await setProvider();
  const services = await Promise.all(
    [['search'], ['search', 'other']].map((tools) => ScriptedService.start(tools)),
  );
  const own = await gateway.addNode({}, [
    await gateway.addService({ url: services[0].url }),
    await gateway.addService({ name: '12306', url: services[1].url }),
  ]);
  provider.calls([
    ['tool_12306_search', {}],
    ['12306_search', {}],
  ]);
  const tool_choice = { type: 'function', function: { name: '12306_search' } };
  await clientOf(own, gateway.env.SWITCHBOARD_API_KEY).chat.completions.create({
    messages,
    tool_choice,
  } as any);
  expect(provider.requests.map(({ tools }) => tools.map((each) => each.function.name))).toEqual([
    ['tool_12306_search'],
    ['search', 'tool_12306_search', 'other'],
  ]);
  await gateway.api('POST', `/mcp-servers/${own.id}/call?format=openai`, { name: '12306_search' });
  expect(services[1].runs).toHaveLength(3);
  expect((await gateway.api('GET', `/mcp-servers/${own.id}/tools`)).tools[1].name).toBe('12306_search');
});
