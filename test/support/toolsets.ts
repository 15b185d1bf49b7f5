import { translator } from '../../src/contracts/language.js';
import { BUILT_INS } from '../../src/engine/calls/built-ins/index.js';
import { NO_CHOICES } from '../../src/engine/state/records.js';
import { compileToolset } from '../../src/engine/toolset/toolset.js';
import { tool } from './scripted-service.js';

/** A service as a node binds it. A tool may be given by its name alone. */
export const bound = (name, tools, { description = '', ...choices }: any = {}): any => ({
  service: {
    id: name,
    name,
    description,
    isEnabled: true,
    owner: { id: 'admin', role: 'admin' },
    definition: {},
    catalog: {
      prompts: [],
      resources: [],
      resourceTemplates: [],
      tools: tools.map((each) => (typeof each === 'string' ? tool(each) : each)),
    },
  },
  ...NO_CHOICES,
  fixedNames: [],
  ...choices,
});

export const compile = (services, tokens?, { tools = Infinity, language = 'en', view = 'voice' }: any = {}) =>
  compileToolset(services, view, translator(language), BUILT_INS, tokens && { tokens, tools });

/** Made-up tools of about a hundred tokens each. */
export const manyTools = (count, stem = 'report') =>
  Array.from({ length: count }, (_, n) => ({
    ...tool(`${stem}_${n}`, { year: { type: 'integer', description: 'The year to cover' } }),
    description: `Gives ${stem} number ${n}. ${'It is long and dull. '.repeat(12)}`,
  }));
