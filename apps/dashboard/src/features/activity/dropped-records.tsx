import type { ReactNode } from 'react';
import { useQuery } from '../../api/client';
import { t } from '../../language';
import { Notice } from '../../parts/tone';

export function DroppedRecords(): ReactNode {
  const dropped = useQuery('get', '/api/stats').data?.droppedRecords;
  if (!dropped) return null;
  return (
    <Notice tone="warn">
      {t(
        '{count, plural, one {# call} other {# calls}} ran but could not be logged, because the database did not keep up.',
        { count: dropped },
      )}
    </Notice>
  );
}
