import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { serve } from './basics.js';

export const PROVIDER_KEY = 'provider-secret';
const USAGE = {
  prompt_tokens: 10,
  completion_tokens: 5,
  total_tokens: 15,
  prompt_tokens_details: { cached_tokens: 1 },
};

/** Why the real APIs would answer 400. */
function faultIn({ tools, tool_choice, messages, model, stream, stream_options }) {
  if (!model) return 'model is required';
  if (tools?.length === 0) return 'tools is too short';
  if (stream_options && !stream) return 'stream_options is only allowed when stream is enabled';
  if (tools?.length > 128)
    return `Invalid 'tools': array too long. Expected an array with maximum length 128, but got ${tools.length}.`;
  if (tool_choice && !tools) return 'tool_choice is only allowed when tools are specified';
  const names = tools?.map((tool) => tool.function.name) ?? [];
  if (names.some((name) => !/^[a-z_][\w-]{0,63}$/i.test(name)) || new Set(names).size < names.length)
    return 'invalid function name';
  let unanswered = [];
  for (const message of [...messages, { role: 'end' }]) {
    if (message.tool_calls?.some((call) => !/^{.*}$/s.test(call.function.arguments)))
      return 'invalid arguments';
    if ('shown' in message) return 'unknown field in a message';
    if (
      message.role === 'tool' &&
      (!unanswered.includes(message.tool_call_id) || typeof message.content !== 'string')
    )
      return 'a tool message must answer a tool call';
    if (message.role !== 'tool' && unanswered.length)
      return 'each tool call must be followed by a tool message';
    if (message.tool_calls && message.reasoning_content !== '想一想')
      return 'reasoning_content must be passed back';
    unanswered =
      message.tool_calls?.map(({ id }) => id) ?? unanswered.filter((id) => id !== message.tool_call_id);
  }
  return undefined;
}

/**
 * An OpenAI-compatible API whose `script` plays the model. It gives `{ text, calls, pause, cut }` for a request, where
 * a call is a name and its arguments, and a stream waits for `pause` before its last piece. No answer begins before `held`.
 */
export async function startProvider() {
  const provider: any = { requests: [], hangUps: 0, script: () => ({ text: 'OK' }) };

  async function handle(request, response) {
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const refuse = (status, message, code = null) =>
      reply(status, { error: { message, type: 'invalid_request_error', param: null, code } });
    if (request.headers.authorization !== `Bearer ${PROVIDER_KEY}`)
      return refuse(401, `Incorrect API key provided: ${request.headers.authorization}`, 'invalid_api_key');
    if (request.url === '/v1/models')
      return reply(200, { object: 'list', data: [{ id: 'scripted', object: 'model' }] });
    const body: any = await json(request);
    provider.requests.push(body);
    if (faultIn(body)) return refuse(400, faultIn(body));
    response.on('close', () => response.writableFinished || provider.hangUps++);

    const { text = '', calls = [], pause, cut, status, finish, refusal, held } = provider.script(body);
    await held;
    if (refusal) return refuse(400, refusal);
    if (status) return refuse(status, 'Slow down', 'rate_limit_exceeded');
    const round = provider.requests.length;
    const toolCalls = calls.map(([name, args], n) => ({
      id: `call_${round}_${n}`,
      type: 'function',
      function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
    }));
    const head = { id: `chatcmpl-${round}`, created: round, model: body.model };
    const finish_reason = finish ?? (calls.length ? 'tool_calls' : 'stop');
    if (!body.stream) {
      const message = {
        role: 'assistant',
        content: text || null,
        reasoning_content: '想一想',
        tool_calls: calls.length ? toolCalls : undefined,
      };
      return reply(200, {
        ...head,
        object: 'chat.completion',
        choices: [{ index: 0, message, finish_reason }],
        usage: USAGE,
      });
    }

    const piecesOf = (whole) => whole.match(/[^]{1,3}/gu) ?? [];
    const deltas = [
      { role: 'assistant', content: null, reasoning_content: '想一' },
      { reasoning_content: '想' },
      ...piecesOf(text).map((content) => ({ content })),
      ...toolCalls
        .flatMap((call, index) => [
          { ...call, index, function: { name: call.function.name, arguments: '' } },
          ...piecesOf(call.function.arguments).map((piece) => ({ index, function: { arguments: piece } })),
        ])
        .map((call) => ({ tool_calls: [call] })),
    ];
    const send = async (data) => {
      const bytes = Buffer.from(
        `: keep-alive\r\n\r\ndata: ${typeof data === 'string' ? data : JSON.stringify({ ...head, object: 'chat.completion.chunk', ...data })}\r\n\r\n`,
      );
      // In the middle of a character, where there is one.
      const split = bytes.findIndex((byte) => byte > 127) + 1 || bytes.length - 3;
      response.write(bytes.subarray(0, split));
      await nextTurn();
      response.write(bytes.subarray(split));
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const delta of deltas) {
      if (delta === deltas.at(-1) && cut) return response.end();
      if (delta === deltas.at(-1)) await pause;
      await send({ choices: [{ index: 0, delta, finish_reason: null }] });
    }
    await send({ choices: [{ index: 0, delta: {}, finish_reason }] });
    if (body.stream_options?.include_usage) await send({ choices: [], usage: USAGE });
    await send('[DONE]');
    return response.end();
  }

  provider.baseUrl = `http://127.0.0.1:${(await serve(createServer((request, response) => void handle(request, response)))).port}/v1`;
  /** Makes these calls, and then answers with what they gave. */
  provider.calls = (calls, more = {}) => {
    provider.requests.length = 0;
    provider.script = ({ messages }) => {
      const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1);
      return results.length
        ? { text: results.map(({ content }) => content).join(' | ') }
        : { calls, ...more };
    };
  };
  return provider;
}

/** Starts one, and makes it the gateway's chat provider. */
export async function startProviderFor(gateway) {
  const provider = await startProvider();
  await gateway.api('PUT', '/chat-provider', { baseUrl: provider.baseUrl, apiKey: PROVIDER_KEY, model: 'm' });
  return provider;
}

/** The names of the tools that a request for phrases is about. */
export const toolsAskedIn = ({ messages }) =>
  JSON.parse(messages.at(-1).content).tools.map(({ name }) => name);

/** Answers a request for phrases, with what `say` gives for each tool. */
export const phrasesFor = (request, say = (name): any => ({ en: [`please ${name}`] })) =>
  JSON.stringify(Object.fromEntries(toolsAskedIn(request).map((name) => [name, say(name)])));
