import type { Tool } from '@modelcontextprotocol/client';
import type { ToolCall } from '../../contracts/chat-messages.js';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import type { Toolset } from '../../engine/toolset/entries.js';
import { Problem } from '../../platform/errors/problem.js';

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
  private readonly ours: Tool[];

  constructor(
    private readonly toolset: Toolset,
    private readonly theirs: FunctionTool[],
    choice: unknown,
    offServiceIds: string[] = [],
  ) {
    const allowed = allowedBy(choice);
    this.theirNames = new Set(theirs.map((tool) => tool.function?.name));
    this.ours = toolset.tools.filter(({ name }) => {
      const entry = toolset.routes.get(name);
      const isOff = entry?.kind === 'service' && offServiceIds.includes(entry.serviceId);
      const isAllowed = !allowed || allowed.includes(name) || allowed.includes(entry?.alias);
      return isAllowed && !isOff && !this.theirNames.has(name) && !this.theirNames.has(entry?.alias ?? name);
    });
  }

  isTheirs(call: ToolCall): boolean {
    return !call.function || this.theirNames.has(call.function.name);
  }

  /** By its listed name or its alias. Under a choice that names a tool, there is no other. */
  ownTool(name: string, choice?: unknown): Tool | undefined {
    const tool = this.ours.find((each) => each === this.toolset.routes.get(name)?.tool);
    return tool?.name === (this.chosenName(choice) ?? tool?.name) ? tool : undefined;
  }

  /**
   * The fields of a request for this choice. Where it names a tool, no other is offered, since Ollama ignores a choice.
   * @throws Problem
   */
  fieldsFor(choice: unknown): JsonObject {
    const all: FunctionTool[] = [...this.theirs, ...this.ours.map(asFunction)];
    if (all.length === 0) return NO_TOOLS;
    const name = this.chosenName(choice);
    const chosen = all.filter((tool) => name && tool.function?.name === name);
    if (name && chosen.length === 0)
      throw new Problem(
        'invalid_input',
        { reason: `There is no tool named ${name}.`, reasonZh: `没有名为 ${name} 的工具。` },
        'tool_choice',
      );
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
