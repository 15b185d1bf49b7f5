import type { Tool } from '@modelcontextprotocol/client';
import type { ToolCall } from '../../contracts/chat-messages.js';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import type { Toolset } from '../../engine/toolset/entries.js';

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

/** The tools of one chat request: the caller's own, and those of the node that they leave room for. */
export class ToolOffer {
  private readonly theirNames: Set<string | undefined>;
  private readonly ours: Tool[];

  constructor(
    private readonly toolset: Toolset,
    private readonly theirs: FunctionTool[],
    offServiceIds: string[] = [],
  ) {
    this.theirNames = new Set(theirs.map((tool) => tool.function?.name));
    this.ours = toolset.tools.filter(({ name }) => {
      const entry = toolset.routes.get(name);
      const isOff = entry?.kind === 'service' && offServiceIds.includes(entry.serviceId);
      return !isOff && !this.theirNames.has(name) && !this.theirNames.has(entry?.alias ?? name);
    });
  }

  isTheirs(call: ToolCall): boolean {
    return !call.function || this.theirNames.has(call.function.name);
  }

  /** By its listed name or its alias. */
  ownTool(name: string): Tool | undefined {
    return this.ours.find((tool) => tool === this.toolset.routes.get(name)?.tool);
  }

  /** The fields of a request for this choice. Where it names a tool, no other is offered, since Ollama ignores a choice. */
  fieldsFor(choice: unknown): JsonObject {
    const all: FunctionTool[] = [...this.theirs, ...this.ours.map(asFunction)];
    if (all.length === 0) return NO_TOOLS;
    const asked = isRecord(choice) && isRecord(choice.function) ? String(choice.function.name) : undefined;
    const name = asked && (this.ownTool(asked)?.name ?? asked);
    const chosen = all.filter((tool) => name && tool.function?.name === name);
    return chosen.length
      ? { tools: chosen, tool_choice: { type: 'function', function: { name } } }
      : { tools: all, tool_choice: choice };
  }
}

export const NO_TOOLS = { tool_choice: undefined, parallel_tool_calls: undefined };
