import { Card, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Navigate, Outlet, useLocation } from 'react-router';
import { useQuery } from '../api/client';
import { identityOf, useUser } from '../api/user';
import { LoginForm } from '../pages/access/login-form';
import { SetupForm } from '../pages/access/setup-form';
import { Loaded } from '../parts/loaded';
import { PlainHeader } from '../parts/preferences';
import { Shell } from './shell';

/** Shows the page that was asked for to a user, and set-up or login at the same URL to anyone else. */
export function Gate(): ReactNode {
  const access = useQuery('get', '/api/auth');
  // While the first admin's password is being reset, the others still log in.
  const isAtSetup = useLocation().pathname === '/setup';
  if (access.data?.isLoggedIn) return <Shell key={identityOf(access.data)} isDemo={access.data.isDemo} />;
  return (
    <Outside>
      <Loaded query={access}>
        {(state) =>
          state.hasPassword || (state.hasSeveralUsers && !isAtSetup) ? (
            <LoginForm {...state} />
          ) : (
            <SetupForm />
          )
        }
      </Loaded>
    </Outside>
  );
}

/** Leads whoever has no use for the pages below it to their own first page. */
export const Only = ({ who }: { who: 'isAdmin' | 'mayAct' }): ReactNode =>
  useUser()[who] ? <Outlet /> : <Navigate to="/" replace />;

/** The frame of a page that needs no login. */
export const Outside = ({ top = '12vh', children }: { top?: string; children: ReactNode }): ReactNode => (
  <Stack component="main" maw={440} mx="auto" p="md" pt={top}>
    <PlainHeader />
    <Card>{children}</Card>
  </Stack>
);
