import type { Schemas } from '../../api/client';

/** The form in which a binding's tools are chosen. */
export interface Choices {
  selected: Schemas['Binding']['tools'];
  overrides: Schemas['Binding']['overrides'];
  fixed: { name: string; text: string }[];
}
