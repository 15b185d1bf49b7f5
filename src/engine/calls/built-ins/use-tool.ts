import { callIn } from '../../../contracts/use-tool.js';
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
    const meant = callIn(call.arguments);
    if (meant && !isTooDeep(meant.arguments)) return { ...call, ...meant, parent: call };
    const refusal = t(
      `The call failed, and nothing was run. Call ${call.name} again with "name", the name of a tool, and "arguments", a valid JSON object.`,
      `调用失败，没有执行任何操作。请重新调用 ${call.name}：“name”是工具名称，“arguments”是有效的 JSON 对象。`,
    );
    return { ...call, refusal };
  },
};
