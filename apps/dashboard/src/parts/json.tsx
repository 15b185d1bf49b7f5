import { Code } from '@mantine/core';
import type { ReactNode } from 'react';
import { canonicalJson } from '../../../../src/contracts/json';

/** Text is shown as it is, and anything else as JSON. It takes the focus, so that the keyboard can scroll it. */
export const Json = ({ value }: { value: unknown }): ReactNode => (
  <Code block tabIndex={0}>
    {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
  </Code>
);

export const isSame = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

export { isRecord, parseJson } from '../../../../src/contracts/json';
