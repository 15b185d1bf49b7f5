// Another Switchboard that dials in has built-in tools too. They are not listed again, and ours pass its tickets on.
import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { listIn } from '../../contracts/json.js';

/** In a tool's `_meta`, the built-in tools that take the tickets in its replies. */
const PASSED_META = 'switchboard/tickets';
/** In a tool's `_meta`, the bridges that it has come through. */
const VIA_META = 'switchboard/via';
/** In a call's `_meta`, what tells the callers behind a bridge apart. */
export const CALLER_META = 'switchboard/caller';

const TAKING_TICKETS = ['continue_call', 'confirm_call'];
const BUILT_IN_NAMES = new Set([...TAKING_TICKETS, 'find_tools', 'use_tool']);

/** Gives another Switchboard's tools as the service with this id offers them. One that has come round in a circle is left out. */
export function asPassedTools(tools: Tool[], serviceId: string): Tool[] {
  const listed = TAKING_TICKETS.filter((name) => tools.some((tool) => tool.name === name));
  const here = hash('sha256', serviceId).slice(0, 8);
  return tools.flatMap((tool) => {
    const via = listIn(tool._meta?.[VIA_META]);
    if (BUILT_IN_NAMES.has(tool.name) || via.includes(here)) return [];
    return { ...tool, _meta: { ...tool._meta, [PASSED_META]: listed, [VIA_META]: [...via, here] } };
  });
}

/** Gives those that the other Switchboard lists, for one of its tools. */
export const passedBuiltInsOf = ({ _meta }: Tool): unknown[] | undefined =>
  _meta?.[PASSED_META] ? listIn(_meta[PASSED_META]) : undefined;
