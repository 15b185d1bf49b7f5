import type { ReactNode } from 'react';
import { Navigate } from 'react-router';
import { useUser } from '../api/user';
import { Overview } from '../features/overview/overview';

export default function HomePage(): ReactNode {
  return useUser().isMember ? <Navigate to="/nodes" replace /> : <Overview />;
}
