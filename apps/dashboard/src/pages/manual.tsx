import { lazy, type ReactNode, Suspense } from 'react';

const ManualReader = lazy(() => import('../features/manual/manual-reader'));

export default function ManualPage(): ReactNode {
  return (
    <Suspense>
      <ManualReader />
    </Suspense>
  );
}
