import { z } from 'zod';
import { LANGUAGES } from '../../contracts/language.js';
import { reason } from '../../platform/errors/input-reason.js';
import { expectedField } from '../../platform/http/expected.js';
import { limits } from '../../platform/settings/limits.js';
import { storable } from '../../platform/text.js';

export const phraseSchema = z
  .string()
  .overwrite((text) => storable(text).normalize().replace(/\s+/g, ' ').trim())
  .min(1)
  .max(limits.phrases.characters, reason('A phrase has at most 100 characters.'));

const toolField = z.string().describe("The service's own name of the tool.");

export const phrasesSchema = z
  .object({
    items: z.array(z.object({ tool: toolField, phrases: z.array(z.string()) })),
    languages: z
      .array(z.enum(LANGUAGES))
      .describe('Those in which the chat provider would write. It is empty unless you may ask it to.'),
  })
  .meta({ id: 'Phrases' });
export type PhrasesDto = z.infer<typeof phrasesSchema>;

export const phrasesEditSchema = z.object({
  tool: toolField,
  phrases: z.array(phraseSchema).max(limits.phrases.perTool),
  ...expectedField,
});
export type PhrasesEditDto = z.infer<typeof phrasesEditSchema>;
