import { readFile } from 'node:fs/promises';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { codeOf, Problem, validate } from '../reporting/problem.js';
import { parseAddress } from '../store/addresses.js';
import { type Definition, definitionSchema, reviseDefinition } from '../store/definition.js';
import { descriptionSchema, nameSchema } from '../store/records.js';
import { decodeText } from '../store/text.js';

export interface DeclaredService {
  name: string;
  description: string;
  definition: Definition;
}

export interface Config {
  addresses: string[];
  services: DeclaredService[];
  /** Entries that were left out. Each problem's field names its entry. */
  problems: Problem[];
}

const fileSchema = z.object({
  mcpEndpoint: z.union([z.string(), z.array(z.string())]).default([]),
  mcpServers: z.record(z.string(), z.unknown()).default({}),
});
const entrySchema = definitionSchema.partial().extend({ description: descriptionSchema.default('') });

/** @throws Problem when the file as a whole cannot be used */
export async function readConfig(path: string): Promise<Config> {
  const bytes = await readFile(path).catch((error) => {
    throw new Problem('config_unreadable', { path, reason: codeOf(error) });
  });
  const text = decodeText(bytes);
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const lines = text.slice(0, errors[0].offset).split('\n');
    throw new Problem('config_syntax', {
      line: lines.length,
      column: (lines.at(-1)?.length ?? 0) + 1,
      reason: printParseErrorCode(errors[0].error),
    });
  }
  const file = validate(fileSchema, json);
  const { addresses, problems } = parseAddresses([file.mcpEndpoint].flat(), 'mcpEndpoint');
  const services: DeclaredService[] = [];
  for (const [name, entry] of Object.entries(file.mcpServers)) {
    try {
      const { description, ...definition } = validate(entrySchema, entry);
      services.push({
        name: validate(nameSchema, name),
        description,
        definition: reviseDefinition(definition),
      });
    } catch (error) {
      problems.push((error as Problem).at(name));
    }
  }
  return { addresses, services, problems };
}

/** Each text holds one address, or several parted by commas, semicolons or white space. */
export function parseAddresses(texts: string[], field: string): Pick<Config, 'addresses' | 'problems'> {
  const addresses = new Set<string>();
  const problems: Problem[] = [];
  for (const text of texts
    .flatMap((many) => many.split(/[\s,;，；]+(?=wss?:)/i))
    .filter((one) => one.trim())) {
    try {
      addresses.add(parseAddress(text, field));
    } catch (error) {
      problems.push(error as Problem);
    }
  }
  return { addresses: [...addresses], problems };
}
