import { Group, Select } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { AUDIT_ACTIONS, type AuditAction } from '../../../../../src/contracts/audit-actions';
import { useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useUrlState } from '../../parts/page';
import { pageQuery, useUrlPage } from '../../parts/pager';
import { Picker } from '../../parts/picker';
import { SearchField } from '../../parts/search-field';
import { rangeOf, TimeRange, useChoice } from '../../parts/url-filters';
import { actionLabel, AuditList } from './audit-list';

const ACTIONS = Object.keys(AUDIT_ACTIONS) as AuditAction[];

/** The whole audit log, with its filters. */
export function AuditSearch(): ReactNode {
  const [url, setUrl] = useUrlState();
  const choice = useChoice();
  const { hasSeveralUsers } = useUser();
  const [page, setPage] = useUrlPage();
  const query = {
    q: url.q,
    userId: url.user,
    action: ACTIONS.find((action) => action === url.action),
    ...rangeOf(url),
    ...pageQuery(page),
  };
  const entries = useQuery('get', '/api/audit', { params: { query } }, { placeholderData: keepPreviousData });
  return (
    <>
      <Group gap="xs">
        <SearchField
          value={url.q ?? ''}
          hint={t('A name or an address')}
          onSearch={(q) => setUrl({ q, page: null })}
        />
        {(hasSeveralUsers || url.user) && <Picker route="/api/users" {...choice('user', t('User'))} />}
        <Select
          {...choice('action', t('Action'))}
          searchable
          data={ACTIONS.map((value) => ({ value, label: actionLabel(value) }))}
        />
      </Group>
      <Group gap="xs" mt={-6}>
        <TimeRange />
      </Group>
      <AuditList query={entries} page={page} onPage={setPage} />
    </>
  );
}
