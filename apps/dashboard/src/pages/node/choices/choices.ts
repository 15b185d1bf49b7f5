import type { Schemas } from '../../api/client';
import { asText } from '../../parts/arguments-form';

/** The form in which a binding's tools are chosen. */
export interface Choices {
  selected: Schemas['Binding']['tools'];
  overrides: Schemas['Binding']['overrides'];
  /** `value` is the stored one, of whatever type. */
  fixed: { name: string; text: string; value?: unknown }[];
}

/** Choices for a tool that is absent just now are among them, and so outlast a save. */
export const choicesOf = ({ tools, overrides, fixedArguments }: Schemas['Binding']): Choices => ({
  selected: tools,
  overrides,
  fixed: Object.entries(fixedArguments).map(([name, value]) => ({ name, text: asText(value), value })),
});

/** The gateway converts a text to each tool's own type. A value that was not touched keeps the type that it had. */
export const bodyOf = ({
  selected,
  overrides,
  fixed,
}: Choices): Pick<Schemas['Binding'], 'tools' | 'overrides' | 'fixedArguments'> => ({
  tools: selected,
  overrides,
  fixedArguments: Object.fromEntries(
    fixed.map(({ name, text, value }) => [
      name.trim(),
      value !== undefined && text === asText(value) ? value : text,
    ]),
  ),
});
