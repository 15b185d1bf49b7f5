import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';

/** The library is loaded here, since most gateways never need it. Its cap on aliases stays. @throws YAMLError */
export function parseYaml(text: string, options: Yaml.SchemaOptions): unknown {
  const { parse } = createRequire(import.meta.url)('yaml') as typeof Yaml;
  // Its check for repeated keys takes quadratic time.
  return parse(text, { ...options, uniqueKeys: false, logLevel: 'error' });
}
