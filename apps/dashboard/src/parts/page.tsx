import { Card, Group, Stack, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { LucideIcon } from 'lucide-react';
import { Children, type ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { ManualLink } from './manual-link';
import { Hint } from './text';

/** How the menu links to a page. */
export interface MenuLink {
  icon: LucideIcon;
  label: string;
  /** By default, the page's path. */
  to?: string;
  /** Whether the page is of no use to this user yet. */
  isHidden?: boolean;
}

interface HeadedProps {
  title: string;
  hint?: ReactNode;
  /** The page in `docs/` that explains it. */
  manual?: string;
  actions?: ReactNode;
  children: ReactNode;
}

function Heading({
  order,
  title,
  hint,
  manual,
  actions,
}: Omit<HeadedProps, 'children'> & { order: 1 | 2 }): ReactNode {
  return (
    <Group justify="space-between" align="flex-start" gap="sm">
      <div style={{ flex: '1 1 14rem' }}>
        <Title order={order}>{title}</Title>
        {(hint || manual) && (
          <Hint>
            {hint} {manual && <ManualLink manual={manual} />}
          </Hint>
        )}
      </div>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page({ children, ...heading }: HeadedProps): ReactNode {
  useDocumentTitle(`${heading.title} · Switchboard`);
  return (
    <Stack>
      <Heading order={1} {...heading} />
      {children}
    </Stack>
  );
}

export function Section({ children, ...heading }: HeadedProps): ReactNode {
  return (
    <Card component="section">
      <Stack>
        <Heading order={2} {...heading} />
        {children}
      </Stack>
    </Card>
  );
}

export const Rows = ({ header, children }: { header?: ReactNode; children: ReactNode }): ReactNode => (
  <Card className="rows" padding={0}>
    {header && <div className="row">{header}</div>}
    <div role="list">
      {Children.map(
        children,
        (child) =>
          child && (
            <div role="listitem" className="row">
              {child}
            </div>
          ),
      )}
    </div>
  </Card>
);

/** State that lives in the URL, so that it survives a reload. An empty value takes its parameter away. */
export function useUrlState(): [
  Record<string, string | undefined>,
  (changes: Record<string, string | null>) => void,
] {
  const [params, setParams] = useSearchParams();
  const change = (changes: Record<string, string | null>): void => {
    const entries = Object.entries({
      ...Object.fromEntries(new URLSearchParams(location.search)),
      ...changes,
    });
    setParams(
      entries.filter((entry): entry is [string, string] => Boolean(entry[1])),
      { replace: true },
    );
  };
  return [Object.fromEntries(params), change];
}
