import { Code } from '@mantine/core';
import type { ReactNode } from 'react';

/** Text is shown as it is, and anything else as JSON. It takes the focus, so that the keyboard can scroll it. */
export const Json = ({ value }: { value: unknown }): ReactNode => (
  <Code block tabIndex={0}>
    {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
  </Code>
);

export { isRecord, parseJson } from '../../../../src/contracts/json';
