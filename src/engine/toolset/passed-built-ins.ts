// Another Switchboard that dials in has built-in tools too. They are not listed again, and ours pass its tickets on.
import type { Tool } from '@modelcontextprotocol/client';
import { omit } from 'es-toolkit/object';
import { listIn } from '../../contracts/json.js';

/** In a tool's `_meta`, the built-in tools that take the tickets in its replies. */
const PASSED_META = 'switchboard/tickets';
/** In a call's `_meta`, what tells the callers behind a bridge apart. */
export const CALLER_META = 'switchboard/caller';

const TAKING_TICKETS = ['continue_call', 'confirm_call'];
const BUILT_IN_NAMES = new Set([...TAKING_TICKETS, 'find_tools', 'use_tool']);

export function withPassedBuiltIns(tools: Tool[], isSwitchboard: boolean): Tool[] {
  if (!isSwitchboard)
    return tools.map((tool) => (tool._meta ? { ...tool, _meta: omit(tool._meta, [PASSED_META]) } : tool));
  const listed = TAKING_TICKETS.filter((name) => tools.some((tool) => tool.name === name));
  return tools.flatMap((tool) =>
    BUILT_IN_NAMES.has(tool.name) ? [] : { ...tool, _meta: { ...tool._meta, [PASSED_META]: listed } },
  );
}

/** Gives those that the other Switchboard lists, for one of its tools. */
export const passedBuiltInsOf = ({ _meta }: Tool): unknown[] | undefined =>
  _meta?.[PASSED_META] ? listIn(_meta[PASSED_META]) : undefined;
