import { Alert, Badge, type AlertProps } from '@mantine/core';
import { CircleAlert, CircleCheck, CircleMinus, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

/** A state is always told by an icon and words too, never by colour alone. */
export type Tone = 'good' | 'warn' | 'bad' | 'off';

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, off: CircleMinus };

export function Chip({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <Badge
      size="lg"
      fz="sm"
      px="xs"
      bd={0}
      flex="none"
      c={`var(--${tone})`}
      bg={`var(--${tone}-fill)`}
      leftSection={<Icon size={15} />}
      data-tone={tone}
    >
      {children}
    </Badge>
  );
}

export function Notice({ tone, ...props }: { tone: Tone } & AlertProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <Alert
      c={`var(--${tone})`}
      bg={`var(--${tone}-fill)`}
      icon={<Icon size={18} />}
      role={tone === 'bad' ? 'alert' : 'status'}
      {...props}
    />
  );
}
