import { callIn } from '../../../contracts/use-tool.js';
import { isTooDeep } from '../../../platform/settings/limits.js';
import type { Redirect } from './built-in.js';

/** Calls a tool that stands behind the search, since a model calls only the tools that are listed. */
export const useTool: Redirect = {
  name: 'use_tool',
  isNeeded: (_, { isFolded }) => isFolded,

  describe: (t, { builtInNames }) => ({
    description: t('Runs a tool that {find} has given.', { find: builtInNames.find_tools ?? '' }),
    inputSchema: {
      type: 'object',
      properties: {
        name: { type: 'string' },
        arguments: { type: 'object', description: t("The tool's arguments.") },
      },
      required: ['name'],
    },
  }),

  redirect(call, t) {
    const meant = callIn(call.arguments);
    if (meant && !isTooDeep(meant.arguments)) return { ...call, ...meant, parent: call };
    const refusal = t(
      'The call failed, and nothing was run. Call {name} again with "name", the name of a tool, and "arguments", a valid JSON object.',
      { name: call.name },
    );
    return { ...call, refusal };
  },
};
