import type { ReactNode } from 'react';
import { Navigate } from 'react-router';

/** The gate shows the set-up form at this path. A user who is logged in has nothing to set up. */
export default function SetupPage(): ReactNode {
  return <Navigate to="/" replace />;
}
