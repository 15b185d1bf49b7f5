import { Code } from '@mantine/core';
import type { ReactNode } from 'react';

/** Text is shown as it is, and anything else as JSON. It takes the focus, so that the keyboard can scroll it. */
export const Json = ({ value }: { value: unknown }): ReactNode => (
  <Code block tabIndex={0}>
    {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
  </Code>
);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  value !== null && typeof value === 'object' && !Array.isArray(value);
