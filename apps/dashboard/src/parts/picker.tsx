import { Select, type SelectProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ApiError, byId, KEEP_PREVIOUS, useQuery } from '../api/client';
import { useUser } from '../api/user';
import { t } from '../language';
import { PAGE_SIZE } from './pager';

export type PickedFrom = '/api/mcp-servers' | '/api/mcp-services' | '/api/profiles';

/** Chooses a node, a service, a profile or a user. The gateway does the searching, since there may be thousands. */
export function Picker({ route, ...select }: { route: PickedFrom | '/api/users' } & SelectProps): ReactNode {
  const { labelOf } = useUser();
  const [search, setSearch] = useState('');
  const { data: chosen, error } = useQuery('get', `${route}/{id}`, byId(select.value ?? ''), {
    enabled: Boolean(select.value),
  });
  const query = { q: chosen && search === labelOf(chosen) ? '' : search.slice(0, 200), limit: PAGE_SIZE };
  const found = useQuery('get', route, { params: { query } }, KEEP_PREVIOUS).data?.items ?? [];
  const names = new Map([...found, ...(chosen ? [chosen] : [])].map((each) => [each.id, labelOf(each)]));
  if (select.value && error instanceof ApiError && error.problem.status === 404)
    names.set(select.value, t('(deleted)'));
  return (
    <Select
      searchable
      // A form gives the focus to a field that is wrong, and the list would hide the reason.
      openOnFocus={false}
      nothingFoundMessage={t('Nothing found')}
      data={[...names].map(([value, label]) => ({ value, label }))}
      onSearchChange={setSearch}
      {...select}
    />
  );
}
