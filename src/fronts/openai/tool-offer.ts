import type { Tool } from '@modelcontextprotocol/client';
import { uniq } from 'es-toolkit/array';
import { phrase } from '../../contracts/language.js';
import type { ToolCall } from '../../contracts/chat-messages.js';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import type { Toolset } from '../../engine/toolset/entries.js';
import { invalidInput } from '../../platform/errors/problem.js';
import { limits } from '../../platform/settings/limits.js';

export interface FunctionTool {
  function?: { name: string };
}

export const asFunction = ({
  name,
  description,
  inputSchema,
}: Tool): { type: 'function'; function: { name: string; description?: string; parameters: JsonObject } } => ({
  type: 'function',
  function: { name, description, parameters: inputSchema },
});

/** The names that a choice of the type `allowed_tools` lists. */
function allowedBy(choice: unknown): unknown[] | undefined {
  const tools = isRecord(choice) && isRecord(choice.allowed_tools) && choice.allowed_tools.tools;
  return Array.isArray(tools) ? tools.map((tool: FunctionTool | null) => tool?.function?.name) : undefined;
}

/** The tools of one chat request: the caller's own, and those of the node that they leave room for. */
export class ToolOffer {
  private readonly theirNames: Set<string | undefined>;
  private readonly allowed?: unknown[];
  private readonly ours: Tool[];

  constructor(
    private readonly toolset: Toolset,
    private readonly theirs: FunctionTool[],
    choice: unknown,
  ) {
    this.allowed = allowedBy(choice);
    this.theirNames = new Set(theirs.map((tool) => tool.function?.name));
    // The caller may allow a tool that stands behind the search.
    const candidates = this.allowed
      ? uniq([...toolset.routes.values()].map(({ tool }) => tool))
      : toolset.tools;
    this.ours = candidates.filter(({ name }) => this.ownTool(name));
  }

  /** How many of the node's tools are listed. */
  get ownCount(): number {
    return this.ours.length;
  }

  /** Adds `continue_call`, which a chat needs only once a service has asked a question. */
  addAnswerTool(): void {
    const tool = this.ownTool(this.toolset.builtInNames.continue_call ?? '');
    if (!tool || this.ours.includes(tool)) return;
    // A provider refuses a longer list, and the tool that gives way can still be called.
    if (this.ours.length + this.theirs.length >= limits.chatTools) this.ours.shift();
    this.ours.push(tool);
  }

  isTheirs(call: ToolCall): boolean {
    return !call.function || this.theirNames.has(call.function.name);
  }

  /** By its name or its alias, listed or not. Under a choice that names a tool, there is no other. */
  ownTool(name: string, choice?: unknown): Tool | undefined {
    const entry = this.toolset.routes.get(name);
    if (!entry) return undefined;
    const names = [entry.tool.name, entry.alias ?? entry.tool.name];
    const isAllowed = !this.allowed || names.some((each) => this.allowed?.includes(each));
    const isChosen = (this.chosenName(choice) ?? entry.tool.name) === entry.tool.name;
    return isAllowed && isChosen && !names.some((each) => this.theirNames.has(each)) ? entry.tool : undefined;
  }

  /**
   * The fields of a request for this choice. Where it names a tool, no other is offered, since Ollama ignores a choice.
   * @throws Problem
   */
  fieldsFor(choice: unknown): JsonObject {
    const name = this.chosenName(choice);
    const ownChoice = name && this.ownTool(name);
    const all: FunctionTool[] = [...this.theirs, ...(ownChoice ? [ownChoice] : this.ours).map(asFunction)];
    if (all.length === 0) return NO_TOOLS;
    const chosen = all.filter((tool) => name && tool.function?.name === name);
    if (name && chosen.length === 0)
      throw invalidInput(phrase('There is no tool named {name}.', { name }), 'tool_choice');
    return chosen.length
      ? { tools: chosen, tool_choice: { type: 'function', function: { name } } }
      : { tools: all, tool_choice: choice };
  }

  private chosenName(choice: unknown): string | undefined {
    const asked = isRecord(choice) && isRecord(choice.function) ? String(choice.function.name) : undefined;
    return asked && (this.ownTool(asked)?.name ?? asked);
  }
}

export const NO_TOOLS = { tool_choice: undefined, parallel_tool_calls: undefined };
