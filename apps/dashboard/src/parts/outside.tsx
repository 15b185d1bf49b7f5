import { Card, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { PlainHeader } from './preferences';

/** The frame of a page that needs no login. */
export const Outside = ({ top = '12vh', children }: { top?: string; children: ReactNode }): ReactNode => (
  <Stack component="main" maw={440} mx="auto" p="md" pt={top}>
    <PlainHeader />
    <Card>{children}</Card>
  </Stack>
);
