// The styles of text that many screens share.
import { Text, type TextProps } from '@mantine/core';
import type { ReactNode } from 'react';

/** Explains what stands beside it. */
export const Hint = Text.withProps({ size: 'sm', c: 'dimmed' });

/** A small detail, such as a time or an address. */
export const Caption = Text.withProps({ size: 'xs', c: 'dimmed' });

export const WarningText = Text.withProps({ size: 'sm', c: 'var(--warn)' });

export const Subheading = Text.withProps({ size: 'sm', fw: 600 });

export const ToolName = Text.withProps({ size: 'sm', ff: 'monospace', fw: 600 });

export const Titled = ({ title, children }: { title: ReactNode; children: ReactNode }): ReactNode => (
  <div>
    <Subheading>{title}</Subheading>
    {children}
  </div>
);

interface DetailsProps extends TextProps {
  summary: string;
  open?: boolean;
  children: ReactNode;
}

/** Content that is folded under its summary. The other props style the summary. */
export const Details = ({ summary, open, children, ...style }: DetailsProps): ReactNode => (
  <details open={open}>
    <Text component="summary" size="sm" {...style}>
      {summary}
    </Text>
    {children}
  </details>
);
