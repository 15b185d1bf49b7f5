// A binding's rules as they apply to one tool.
import type { DeviceKind, Devices } from '../../contracts/devices.js';
import { textOf } from '../../contracts/json.js';
import { type Phrase, phrase } from '../../contracts/language.js';
import { nearestNames } from '../../contracts/nearest.js';
import {
  ALL_TOOLS,
  type Bound,
  hasRange,
  isWithin,
  type KeyedRule,
  type Rules,
  rulesFor,
  staticPartOf,
  strictest,
  type Verdict,
} from '../../contracts/rules.js';
import { itemSchemasOf, type Schema } from '../../contracts/schema.js';
import { cached } from '../../platform/cached.js';
import { limits } from '../../platform/settings/limits.js';
import { parametersPast } from './repeated-rule.js';
import { convert, fits, hasParameter, propertyOf } from './values.js';

/** Why a rule cannot be applied to a tool. */
export interface RuleConflict {
  /** The rule's key: a tool's name, or `*`. */
  rule: string;
  parameter: string;
  kind: 'unknown' | 'value' | 'default' | 'allowed' | 'range' | 'hidden' | 'large';
  /** For `unknown`, the nearest name. For a value, what the parameter takes. */
  hint?: string;
}

export interface ToolRules {
  /**
   * The rule of `*` comes first. Each rule has only the bounds that concern this tool, converted to the parameter's
   * type.
   */
  rules: KeyedRule[];
  conflict?: RuleConflict;
}

/**
 * @param given as `rulesFor` finds them
 * @param fixedNames the parameters to which the binding itself gives a value
 */
export function fitRules(given: KeyedRule[], schema: Schema, fixedNames: string[]): ToolRules {
  const rules = given.map((rule, _, both): KeyedRule => {
    const bounds = Object.entries(rule.arguments ?? {})
      .filter(([parameter]) => rule.tool !== ALL_TOOLS || hasParameter(schema, parameter))
      .map(([parameter, bound]) => [parameter, fittedOnce(bound, propertyOf(schema, parameter))] as const);
    // Both rules' verdicts count, so that neither loosens the other and a call out of bounds is never the easier one.
    const asked = both.flatMap(({ access, otherwise }) => [
      access === 'allow' ? undefined : access,
      otherwise,
    ]);
    const otherwise = strictest(rule.otherwise ?? 'refuse', ...asked);
    return { ...rule, arguments: Object.fromEntries(bounds), otherwise };
  });
  const [conflict] = conflictsOf(rules, schema, fixedNames);
  return { rules, conflict };
}

/**
 * Turns a binding's `devices` into a rule for a tool of Home Assistant, if the tool can reach a kind that is not
 * allowed.
 */
export function guardOf(devices: Devices | null, toolKinds: readonly DeviceKind[] = []): KeyedRule[] {
  const kinds = toolKinds.filter((kind) => devices && !devices.allowed.includes(kind));
  return kinds.length ? [{ tool: ALL_TOOLS, kinds, otherwise: devices?.otherwise ?? 'refuse' }] : [];
}

/** The bounds that these rules put on each parameter, in the order of the rules. */
export function boundsByName(rules: KeyedRule[]): Map<string, Bound[]> {
  const bounds = new Map<string, Bound[]>();
  for (const [name, bound] of rules.flatMap((rule) => Object.entries(rule.arguments ?? {})))
    bounds.set(name, [...(bounds.get(name) ?? []), bound]);
  return bounds;
}

/** Whether some call under these rules gets this verdict. */
export const canGive = (rules: KeyedRule[], verdict: Verdict): boolean =>
  rules.some(
    (rule) =>
      rule.access === verdict || (rule.otherwise === verdict && (hasRange(rule) || rule.kinds !== undefined)),
  );

/**
 * Finds a bound under `*` whose parameter no tool has. The parameter may have been renamed, so the rule conflicts with
 * every tool. So does a bound that is too large to be applied to so many tools.
 */
export function conflictWithAll(all: Rules, schemas: Schema[]): RuleConflict | undefined {
  const parameter = [...boundsByName(rulesFor(all, ALL_TOOLS)).keys()].find(
    (name) => !schemas.some((schema) => hasParameter(schema, name)),
  );
  if (parameter !== undefined) return unknownParameter(ALL_TOOLS, parameter, schemas);
  return tooLargeIn(all, schemas);
}

export function tooLargeIn(all: Rules, schemas: Schema[]): RuleConflict | undefined {
  const [parameter] = parametersPast(limits.repeatedRuleBytes.applied, all, schemas);
  return parameter === undefined ? undefined : { rule: ALL_TOOLS, parameter, kind: 'large' };
}

const fittingsOf = cached((_: Bound) => new Map<string, Bound>());
const knownPartOf = cached(staticPartOf);

/** The tools whose parameters are alike share one fitted bound, which may hold a long list. */
function fittedOnce(bound: Bound, { description, title, ...property }: Schema): Bound {
  const [fittings, key] = [fittingsOf(bound), JSON.stringify(property)];
  const fitted = fittings.get(key) ?? { ...bound, ...fitBound(knownPartOf(bound), property) };
  fittings.set(key, fitted);
  return fitted;
}

/**
 * Fits a bound to a parameter. One list of allowed values can serve several tools that each take only some of the
 * values.
 */
function fitBound(bound: Bound, property: Schema): Bound {
  const fitted = { ...bound };
  if (bound.value !== undefined) fitted.value = convert(bound.value, property);
  if (bound.default !== undefined) fitted.default = convert(bound.default, property);
  if (!bound.allowed) return fitted;

  const taken = (values: unknown[]): unknown[] =>
    values.flatMap((value) => {
      const schema = itemSchemasOf(property).find((each) => fits(convert(value, each), each));
      return schema ? [convert(value, schema)] : [];
    });
  fitted.allowed = taken(bound.allowed) as Bound['allowed'];
  if (fitted.default === undefined) return fitted;
  // A default that is not allowed stays as it is, so that it is reported as a conflict.
  const wanted = [bound.default].flat();
  if (!wanted.every((item) => bound.allowed?.some((each) => textOf(each) === textOf(item)))) return fitted;
  const items = taken(wanted);
  return { ...fitted, default: items.length > 0 && Array.isArray(fitted.default) ? items : items[0] };
}

function* conflictsOf(rules: KeyedRule[], schema: Schema, fixedNames: string[]): Iterable<RuleConflict> {
  const bounds = boundsByName(rules);
  for (const { tool: rule, arguments: own = {}, otherwise } of rules) {
    for (const [parameter, bound] of Object.entries(own)) {
      if (!hasParameter(schema, parameter)) yield unknownParameter(rule, parameter, [schema]);
      const property = propertyOf(schema, parameter);
      const conflict = (kind: RuleConflict['kind']): RuleConflict => ({
        rule,
        parameter,
        kind,
        hint: kindsOf(property),
      });
      const known = knownPartOf(bound);
      for (const kind of ['value', 'default'] as const) {
        const value = known[kind];
        if (value !== undefined && !(fits(value, property) && isWithin(value, known))) yield conflict(kind);
      }
      if (bound.allowed?.length === 0 && otherwise === 'refuse') yield conflict('allowed');
      if ((bound.min ?? bound.max) !== undefined && !itemSchemasOf(property).some(takesNumbers))
        yield conflict('range');
      const isGiven =
        fixedNames.includes(parameter) ||
        bounds.get(parameter)?.some((each) => each.value !== undefined || each.default !== undefined);
      if (bound.isHidden && schema.required?.includes(parameter) && !isGiven) yield conflict('hidden');
    }
  }
}

function unknownParameter(rule: string, parameter: string, schemas: Schema[]): RuleConflict {
  const names = new Set(schemas.flatMap(({ properties = {} }) => Object.keys(properties)));
  return { rule, parameter, kind: 'unknown', hint: nearestNames(parameter, [...names])[0] };
}

const takesNumbers = ({ type = 'number' }: Schema): boolean => type === 'number' || type === 'integer';

/** What a parameter takes, in the words of its schema. */
export const kindsOf = (property: Schema): string =>
  itemSchemasOf(property)
    .map(({ enum: values, type = 'any', minimum, maximum }) => {
      const range = (minimum ?? maximum) === undefined ? '' : ` ${textOf(minimum)}…${textOf(maximum)}`;
      return values?.slice(0, 10).map(textOf).join(' | ') ?? type + range;
    })
    .join(' | ');

export const explainConflict = ({ kind, parameter, hint = '' }: RuleConflict): Phrase =>
  ({
    unknown: hint
      ? phrase('There is no parameter {parameter}. The nearest is {hint}.', { parameter, hint })
      : phrase('There is no parameter {parameter}.', { parameter }),
    value: phrase('The fixed value does not fit {parameter} or its bounds. It takes: {hint}.', {
      parameter,
      hint,
    }),
    default: phrase('The default does not fit {parameter} or its bounds. It takes: {hint}.', {
      parameter,
      hint,
    }),
    allowed: phrase('None of the allowed values fits {parameter}. It takes: {hint}.', { parameter, hint }),
    range: phrase('{parameter} is not a number, so it can have no minimum or maximum. It takes: {hint}.', {
      parameter,
      hint,
    }),
    large: phrase(
      'The values for {parameter} are too many to apply to all these tools. Give fewer, or give them only to the tools that need them.',
      { parameter },
    ),
    hidden: phrase('{parameter} is required, so it can be hidden only with a value or a default.', {
      parameter,
    }),
  })[kind];
