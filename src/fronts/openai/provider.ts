import { EventSourceParserStream } from 'eventsource-parser/stream';
import { isRecord, type JsonObject, parseJson } from '../../contracts/json.js';
import type { ChatProvider } from '../../engine/state/preference-store.js';
import { ServiceFailure } from '../../engine/upstream/failure.js';
import { httpFetch } from '../../engine/upstream/http/http-fetch.js';
import { Problem } from '../../platform/errors/problem.js';
import { credentialsInUrl } from '../../platform/secrets/masking.js';
import { redactDeep, redactor } from '../../platform/secrets/redaction.js';
import { type Quirk, quirkBehind } from './quirks.js';

/** A provider's own error, which keeps its status and its body. */
export class ProviderError extends Problem {
  constructor(
    private readonly providerStatus: number,
    readonly error: JsonObject,
  ) {
    super('provider_error', { status: providerStatus, reason: String(error.message) });
  }

  override get status(): number {
    return this.providerStatus;
  }

  /** Whether the request was refused for a length that fewer tools might repair. */
  get isAboutLength(): boolean {
    const text = JSON.stringify(this.error);
    const isNamed =
      /\btools\b|functions|context/i.test(text) &&
      /too (long|many|large)|maximum|exceed|at most|more than/i.test(text);
    return this.status === 413 || ([400, 422].includes(this.status) && isNamed);
  }
}

export const firstChoice = ({ choices }: JsonObject): JsonObject | undefined =>
  Array.isArray(choices) ? choices.find(isRecord) : undefined;

/** An OpenAI-compatible API. Each method throws a Problem. */
export class Provider {
  /** Those that it has shown so far. */
  private readonly quirks: Quirk[] = [];

  /** @param isConcealed for a caller who must not learn where it is */
  constructor(
    readonly settings: ChatProvider,
    private readonly isConcealed = false,
  ) {}

  async json(path: string, body: JsonObject | undefined, signal: AbortSignal): Promise<JsonObject> {
    return this.read(await (await this.send(path, body, signal)).text());
  }

  async *stream(body: JsonObject, signal: AbortSignal): AsyncIterable<JsonObject> {
    const response = await this.send('/chat/completions', body, signal);
    if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream')) {
      // Some answer whole although asked to stream.
      const { choices, ...whole } = this.read(await response.text());
      const asDelta = ({ message, ...choice }: JsonObject): JsonObject => ({ ...choice, delta: message });
      return yield { ...whole, choices: Array.isArray(choices) ? choices.filter(isRecord).map(asDelta) : [] };
    }
    let isFinished = false;
    try {
      for await (const { data } of response.body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())) {
        if (data.trim() === '[DONE]') return;
        if (!data) continue;
        const chunk = this.read(data);
        isFinished ||= Boolean(firstChoice(chunk)?.finish_reason);
        yield chunk;
      }
      // A stream that just stops may have stopped in the middle of a call's arguments.
      if (!isFinished) throw new Problem('provider_broke_off');
    } catch (error) {
      throw error instanceof Problem
        ? error
        : new Problem(signal.aborted ? 'cancelled' : 'provider_broke_off');
    }
  }

  private async send(path: string, given: JsonObject | undefined, signal: AbortSignal): Promise<Response> {
    const body = given && this.quirks.reduce((repaired, { repair }) => repair(repaired), given);
    const { baseUrl, apiKey } = this.settings;
    const url = baseUrl.replace(/\/*(?=\?|$)/, path);
    const headers = {
      'content-type': 'application/json',
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    };
    const init = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body), signal };
    const response = await httpFetch(url, init, { reach: undefined }, { isLong: true }).catch((error) => {
      if (!(error instanceof ServiceFailure)) throw new Problem('cancelled');
      throw this.isConcealed ? new Problem('provider_unreachable') : error.problem;
    });
    if (response.ok) return response;
    const { status } = response;
    const text = await response.text();
    const quirk = body && (status === 400 || status === 422) && quirkBehind(text, body);
    if (!quirk) throw this.errorOf(status < 400 ? 502 : status, text);
    this.quirks.push(quirk);
    return this.send(path, given, signal);
  }

  private read(text: string): JsonObject {
    const value = parseJson(text);
    if (!isRecord(value) || value.error) throw this.errorOf(502, text);
    return value;
  }

  private errorOf(status: number, text: string): ProviderError {
    const redact = redactor([this.settings.apiKey, ...credentialsInUrl(this.settings.baseUrl)]);
    const [body] = [parseJson(text)].flat();
    const given = isRecord(body) ? (body.error ?? body) : redact(text).slice(0, 200);
    const error = {
      message: `HTTP ${status}`,
      type: 'provider_error',
      param: null,
      code: null,
      ...(isRecord(given) ? given : given ? { message: given } : {}),
    };
    return new ProviderError(status, redactDeep(error, redact));
  }
}
