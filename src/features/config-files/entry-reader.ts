import { mapValues, pickBy } from 'es-toolkit/object';
import { isRecord, type JsonObject, recordIn, textOf } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Environment } from '../../platform/settings/settings.js';
import { spellingIn, SWITCHES } from './spellings.js';
import { expand, unfilledIn } from './config-variables.js';

/** For one entry. Each is an error with a stack, which is slow to make. */
const MAX_WARNINGS = 50;

/** These are masked wherever they are shown, so only they take the entry's own variables, and `$NAME`. */
const SECRET_FIELDS = new Set(['env', 'headers', 'apiKey', 'auth']);

/** An OpenAPI document's text is a stranger's, and names none of our variables. */
const isDocument = (value: unknown): boolean => isRecord(value) && Object.keys(value).join() === 'text';

/** Reads the fields of an entry with their variables filled in, and knows afterwards what it has not read. */
export class EntryReader {
  readonly unset = new Set<string>();
  private readonly keysRead = new Set<string>();
  private readonly ownEnv: JsonObject;
  private readonly variables: Environment;

  constructor(
    readonly entry: JsonObject,
    private readonly outer: Environment,
  ) {
    const env = entry[spellingIn(entry, 'env') ?? ''];
    this.ownEnv = recordIn(env);
    const plain = pickBy(this.ownEnv, (value, key) => !outer[key] && !/[$%{]/.test(textOf(value)));
    this.variables = isRecord(env) ? { ...outer, ...mapValues(plain, textOf) } : outer;
  }

  read(field: string): unknown {
    const key = spellingIn(this.entry, field) ?? field;
    this.keysRead.add(key);
    if (isDocument(this.entry[key])) return this.entry[key];
    if (SECRET_FIELDS.has(field)) return this.fill(this.entry[key]);
    // A program's own variables are filled into its arguments when it starts.
    const onUnset = (name: string): unknown =>
      (field === 'args' && Object.hasOwn(this.ownEnv, name)) || this.unset.add(name);
    return expand(this.entry[key], this.outer, onUnset) ?? undefined;
  }

  fill(value: unknown): unknown {
    return expand(value, this.variables, (name) => this.unset.add(name), true) ?? undefined;
  }

  /** @param unused the fields that were read, and that this kind of service does not have */
  warnings(name: string, unused: string[]): Problem[] {
    const { entry, keysRead } = this;
    const harmless = ['name', 'id', spellingIn(entry, 'description'), ...Object.keys(SWITCHES)];
    const secretKeys = [...SECRET_FIELDS].map((field) => spellingIn(entry, field));
    const unusedKeys = unused.map((field) => spellingIn(entry, field) ?? spellingIn(entry, 'apiKey'));
    return Object.keys(entry)
      .filter(
        (key) =>
          !harmless.includes(key) &&
          !(keysRead.has(key) && !unusedKeys.includes(key) && isDocument(entry[key])),
      )
      .flatMap((key): Record<string, string>[] =>
        keysRead.has(key) && !unusedKeys.includes(key)
          ? [...new Set(unfilledIn(entry[key], secretKeys.includes(key) ? this.variables : {}))].map(
              (reference) => ({ key, reference }),
            )
          : [{ key }],
      )
      .slice(0, MAX_WARNINGS)
      .map((params) => new Problem(params.reference ? 'reference_unfilled' : 'key_ignored', params, name));
  }
}
