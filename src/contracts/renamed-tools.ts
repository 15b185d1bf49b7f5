// Moves the choices for a tool to the name that its service has given it.

/** New names by old ones. */
export type RenamedTools = Record<string, string>;

export const newNameOf = (name: string, renamed: RenamedTools): string =>
  (Object.hasOwn(renamed, name) && renamed[name]) || name;

export const withNewNames = (names: string[], renamed: RenamedTools): string[] => [
  ...new Set(names.map((name) => newNameOf(name, renamed))),
];

/** What is moved replaces what stood under the new name. */
function withNewKeys<Value>(values: Record<string, Value>, renamed: RenamedTools): Record<string, Value> {
  const entries = Object.entries(values);
  const isMoved = (name: string): boolean => Object.hasOwn(renamed, name);
  const movedLast = entries.toSorted(([a], [b]) => Number(isMoved(a)) - Number(isMoved(b)));
  return Object.fromEntries(movedLast.map(([name, value]) => [newNameOf(name, renamed), value]));
}

export const withRenamedTools = <
  Choices extends { tools: string[] | null } & Record<'rules' | 'overrides', Record<string, unknown>>,
>(
  choices: Choices,
  renamed: RenamedTools,
): Choices => ({
  ...choices,
  tools: choices.tools && withNewNames(choices.tools, renamed),
  rules: withNewKeys(choices.rules, renamed),
  overrides: withNewKeys(choices.overrides, renamed),
});
