import { Injectable } from '@nestjs/common';
import { addUsage, type Message, type ToolCall } from '../../contracts/chat-messages.js';
import { isRecord, type JsonObject, parseJson } from '../../contracts/json.js';
import { BUILT_INS } from '../../engine/calls/built-ins/index.js';
import type { Call, Reply } from '../../engine/calls/call.js';
import { asEndpoint, type Caller } from '../../engine/calls/caller.js';
import { Calls } from '../../engine/calls/calls.js';
import { Questions } from '../../engine/calls/questions/questions.js';
import { textOfResult } from '../../engine/calls/replies.js';
import { OwnerStore } from '../../engine/state/owner-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import type { NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import type { Toolset } from '../../engine/toolset/entries.js';
import { endpointViewOf, Toolsets } from '../../engine/toolset/toolsets.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { isTooDeep, limits } from '../../platform/settings/limits.js';
import { Provider, ProviderError } from './provider.js';
import { askProvider, type Delta, type Round } from './round.js';
import { type FunctionTool, NO_TOOLS, ToolOffer } from './tool-offer.js';

export interface ChatRequest extends JsonObject {
  messages: Message[];
  tools?: FunctionTool[] | null;
}

export interface ChatOptions {
  nodeId: string;
  signal: AbortSignal;
  /** Gives the model the tools and the replies that the node's endpoint gets. */
  asSpeaker?: boolean;
  offServiceIds?: string[];
  /** Set for a stored conversation, whose messages hold the results of our tools. */
  conversationId?: string;
}

export type ChatEvent =
  | Delta
  /** The model asks for tools of ours. */
  | { type: 'calls'; message: Message }
  | { type: 'result'; message: Message; reply: Reply; ms: number }
  /** Always last. Any calls in its message are for the caller's own tools. */
  | { type: 'answer'; completion: JsonObject; choice: JsonObject; message: Message; usage: unknown };

/** Talks to the provider, and runs the node's tools for it, until the model answers. */
@Injectable()
export class ToolLoop {
  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
    private readonly questions: Questions,
    private readonly preferences: PreferenceStore,
    private readonly owners: OwnerStore,
  ) {}

  /** @throws Problem unless there is a provider that the principal may use */
  providerFor({ role }: Principal): Provider {
    const { chatProvider: settings, membersMayChat } = this.preferences.current;
    if (role !== 'admin' && !membersMayChat) throw new Problem('provider_forbidden');
    if (!settings) throw new Problem('provider_missing');
    return new Provider(settings, role !== 'admin');
  }

  /** A turn may outlast its request, and must not outlast the access that began it. @throws Problem */
  private async assertStillAllowed(principal: Principal, { id, owner }: NodeRecord): Promise<void> {
    const { role, isSuspended } = await this.owners.find(principal.userId);
    const now = this.registry.node(id).owner;
    if (isSuspended || now.isSuspended !== owner.isSuspended) throw new Problem('user_suspended');
    if (role !== principal.role || now.id !== owner.id) throw new Problem('role_forbidden');
    this.providerFor(principal);
  }

  models(principal: Principal, nodeId: string, signal: AbortSignal): Promise<object> {
    this.registry.visibleNode(principal, nodeId);
    const provider = this.providerFor(principal);
    return provider.json('/models', undefined, signal).catch((problem: { status: number }) => {
      // Some providers have no such list.
      if (problem.status !== 404) throw problem;
      return {
        object: 'list',
        data: [{ id: provider.settings.model, object: 'model', created: 0, owned_by: 'provider' }],
      };
    });
  }

  async *run(
    principal: Principal,
    { tools: given, ...request }: ChatRequest,
    options: ChatOptions,
  ): AsyncIterable<ChatEvent> {
    let node = withServicesOff(this.registry.visibleNode(principal, options.nodeId), options.offServiceIds);
    const provider = this.providerFor(principal);
    const view = options.asSpeaker ? endpointViewOf(node) : 'chat';
    const theirs = given ?? [];
    const offerOf = (toolset: Toolset): ToolOffer => new ToolOffer(toolset, theirs, request.tool_choice);
    const { toolsets } = this;
    let offer = offerOf(
      theirs.length && view === 'chat'
        ? toolsets.within(node, view, Math.max(limits.chatTools - theirs.length, BUILT_INS.length))
        : toolsets.of(node, view),
    );
    let hasFolded = false;
    const isTheirs = (call: ToolCall): boolean => offer.isTheirs(call);
    const messages = [...request.messages];
    const userMessages = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
    const caller: Caller = {
      front: 'chat',
      id: options.conversationId,
      view,
      limits: options.asSpeaker ? asEndpoint(node).limits : null,
      // A client of `/openai` keeps no result of our tools, so its model never sees a ticket again.
      agrees: { by: options.conversationId ? 'message' : 'repeat', userMessages },
      signal: options.signal,
      adapt: (current) => withServicesOff(current, options.offServiceIds),
    };
    let usage: unknown;

    async function* ask(toolFields: JsonObject): AsyncGenerator<Delta, Round> {
      const body = { ...request, model: request.model || provider.settings.model, messages, ...toolFields };
      const round = yield* askProvider(provider, body, options.signal);
      usage = addUsage(usage, round.completion.usage);
      return round;
    }

    /** A provider that refuses the request for its length is asked once more, with at most half of the tools. */
    async function* askWithTools(choice: unknown): AsyncGenerator<Delta, Round> {
      try {
        return yield* ask(offer.fieldsFor(choice));
      } catch (error) {
        if (hasFolded || !(error instanceof ProviderError && error.isAboutLength)) throw error;
        hasFolded = true;
        node = { ...node, listing: 'fit' };
        const maxTools = Math.min(limits.chatTools - theirs.length, Math.floor(offer.ownCount / 2));
        const folded = offerOf(toolsets.within(node, view, Math.max(maxTools, BUILT_INS.length)));
        if (folded.ownCount >= offer.ownCount) throw error;
        offer = folded;
        return yield* ask(offer.fieldsFor(choice));
      }
    }

    for (let round = 1; ; round++) {
      // A choice that forces a tool holds for one round, or the model could never answer.
      const toolChoice = round === 1 ? request.tool_choice : round === limits.chatRounds ? 'none' : undefined;
      if (this.questions.waitFor({ node, caller })) offer.addAnswerTool();
      let answer = yield* askWithTools(toolChoice);
      // Ollama ignores the choice.
      if (toolChoice === 'none' && answer.message.tool_calls) answer = yield* ask(NO_TOOLS);

      const { completion, choice, message } = answer;
      const calls = message.tool_calls ?? [];
      // Ours are not run beside the caller's: their results could not be handed on, and the model would ask again.
      if (calls.length === 0 || calls.some(isTheirs)) {
        return yield {
          type: 'answer',
          completion,
          choice,
          usage,
          message: calls.length ? { ...message, tool_calls: calls.filter(isTheirs) } : message,
        };
      }
      if (toolChoice === 'none') throw new Problem('too_many_rounds', { limit: round });
      await this.assertStillAllowed(principal, node);
      const isOffered = (name: string): boolean => Boolean(offer.ownTool(name, toolChoice));
      const wasCut = choice.finish_reason === 'length' || choice.finish_reason === 'content_filter';
      const sendable = { ...message, tool_calls: calls.map(withReadableArguments) };
      // Before they run, so that a listener can store them first.
      yield { type: 'calls', message: sendable };
      const running = calls.map((call) =>
        this.runTool(call, argumentsOf(call, wasCut), { node, caller }, isOffered, options),
      );
      yield* asTheyEnd(running);
      messages.push(sendable, ...(await Promise.all(running)).map((event) => event.message));
    }
  }

  /** Whatever goes wrong goes back to the model, which can try again. */
  private async runTool(
    { id, function: asked }: ToolCall,
    args: JsonObject | undefined,
    origin: Pick<Call, 'node' | 'caller'>,
    isOffered: (name: string) => boolean,
    { asSpeaker }: ChatOptions,
  ): Promise<ChatEvent & { type: 'result' }> {
    const { t } = this.preferences.ofNode(origin.node);
    const started = performance.now();
    const name = asked?.name ?? '';
    const refusal = !isOffered(name)
      ? t('There is no tool named {name}.', { name })
      : args
        ? undefined
        : t('The arguments are not a valid JSON object. Call it again.');
    const reply = await this.calls.call({ ...origin, name, arguments: args ?? {}, refusal });
    const { result } = reply;
    const text = textOfResult(result, t);
    const content = result.isError && !asSpeaker ? t('Error: {text}', { text }) : text;
    return {
      type: 'result',
      message: { role: 'tool', tool_call_id: id, content },
      reply,
      ms: Math.round(performance.now() - started),
    };
  }
}

const withServicesOff = (node: NodeRecord, serviceIds: string[] = []): NodeRecord =>
  serviceIds.length
    ? {
        ...node,
        offServiceIds: [...node.offServiceIds, ...serviceIds],
        bindings: node.bindings.map((binding) =>
          serviceIds.includes(binding.serviceId) ? { ...binding, isActive: false } : binding,
        ),
      }
    : node;

async function* asTheyEnd<T>(promises: Promise<T>[]): AsyncIterable<T> {
  const waiting = new Map(
    promises.map((promise, index) => [index, promise.then((value) => ({ index, value }))]),
  );
  while (waiting.size) {
    const { index, value } = await Promise.race(waiting.values());
    waiting.delete(index);
    yield value;
  }
}

/** No arguments at all mean `{}`, unless the model was cut off before it could write them. */
function argumentsOf({ function: asked }: ToolCall, wasCut: boolean): JsonObject | undefined {
  const args = isRecord(asked?.arguments)
    ? asked.arguments
    : parseJson(asked?.arguments || (wasCut ? '' : '{}'));
  return isRecord(args) && !isTooDeep(args) ? args : undefined;
}

/** Some providers parse the arguments in the history that they are sent. */
const withReadableArguments = (call: ToolCall): ToolCall =>
  argumentsOf(call, true) ? call : { ...call, function: { name: '', ...call.function, arguments: '{}' } };
