import { lazy } from 'react';

export default lazy(() => import('../features/manual/manual-reader'));
