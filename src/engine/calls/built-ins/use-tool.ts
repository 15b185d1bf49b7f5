import { isRecord, parseJson } from '../../../contracts/json.js';
import { isTooDeep } from '../../../platform/settings/limits.js';
import type { Redirect } from './built-in.js';

/** Calls a tool that is not listed, since models call only what is. */
export const useTool: Redirect = {
  name: 'use_tool',
  isNeeded: (_, { isFolded }) => isFolded,

  describe: (t, { builtInNames }) => ({
    description: t(
      `Runs a tool that ${builtInNames.find_tools} has given.`,
      `执行 ${builtInNames.find_tools} 找到的工具。`,
    ),
    inputSchema: {
      type: 'object',
      properties: {
        name: { type: 'string' },
        arguments: { type: 'object', description: t("The tool's arguments.", '该工具的参数。') },
      },
      required: ['name'],
    },
  }),

  redirect(call, t) {
    // Models also put the tool's arguments beside its name.
    const { name, arguments: given, ...beside } = call.arguments;
    const args = (typeof given === 'string' ? parseJson(given.trim() || '{}') : (given ?? {})) as unknown;
    if (typeof name === 'string' && name.trim() && isRecord(args) && !isTooDeep(args))
      return { ...call, name: name.trim(), arguments: { ...beside, ...args }, isRedirected: true };
    const refusal = t(
      `The call failed, and nothing was run. Call ${call.name} again with "name", the name of a tool, and "arguments", a valid JSON object.`,
      `调用失败，没有执行任何操作。请重新调用 ${call.name}：“name”是工具名称，“arguments”是有效的 JSON 对象。`,
    );
    return { ...call, refusal };
  },
};
