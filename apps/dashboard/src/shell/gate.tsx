import type { ReactNode } from 'react';
import { Navigate, useLocation } from 'react-router';
import { useQuery } from '../api/client';
import { identityOf, useUser } from '../api/user';
import { LoginForm } from '../features/access/login-form';
import { SetupForm } from '../features/access/setup-form';
import { Loaded } from '../parts/loaded';
import { Outside } from '../parts/outside';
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
            <SetupForm {...state} />
          )
        }
      </Loaded>
    </Outside>
  );
}

/** Sends a user who may not open a page to their own first page. */
export const Only = ({ who, children }: { who: 'isAdmin' | 'mayAct'; children: ReactNode }): ReactNode =>
  useUser()[who] ? children : <Navigate to="/" replace />;
