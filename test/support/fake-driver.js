import { z } from 'zod';

/**
 * A kind of service that runs in the process, to be given to `registerDriver` before any definition is read.
 * The service `{ fake: 'lamp' }` has the tools in `services.lamp`. A tool is a function of its arguments and the call's options,
 * or else an MCP tool with such a function as its `run`. A text that it returns becomes the result's content.
 */
export const fakeDriver = (services) => ({
  transports: ['fake'],
  fields: { fake: z.string().optional() },
  impliedBy: ['fake'],
  revise: ({ transport, fake }) => ({ transport, fake }),
  targetOf: ({ fake }) => fake,
  createClient: (config, context) => ({
    readCatalog: async () => ({
      tools: Object.entries(services[config.fake]).map(([name, { run, ...tool }]) => ({
        name,
        inputSchema: { type: 'object' },
        ...tool,
      })),
    }),
    async callTool({ name }, args, options) {
      const tool = services[config.fake][name];
      const result = await (tool.run ?? tool)(args, { ...options, config, context });
      return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
    },
    close: async () => {},
  }),
});
