import { Group, Select } from '@mantine/core';
import type { ReactNode } from 'react';
import { AUDIT_ACTIONS, type AuditAction } from '../../../../../src/contracts/audit-actions';
import { KEEP_PREVIOUS, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useUrlState } from '../../parts/page';
import { useUrlPaging } from '../../parts/pager';
import { Picker } from '../../parts/picker';
import { rangeOf, TimeRange, UrlSearchField, useChoice } from '../../parts/url-filters';
import { actionLabel, AuditList } from './audit-list';

const ACTIONS = Object.keys(AUDIT_ACTIONS) as AuditAction[];

/** The whole audit log, with its filters. */
export function AuditSearch(): ReactNode {
  const [url] = useUrlState();
  const choice = useChoice();
  const { hasSeveralUsers } = useUser();
  const paging = useUrlPaging();
  const query = {
    q: url.q,
    userId: url.user,
    action: ACTIONS.find((action) => action === url.action),
    ...rangeOf(url),
    ...paging.query,
  };
  const entries = useQuery('get', '/api/audit', { params: { query } }, KEEP_PREVIOUS);
  return (
    <>
      <Group gap="xs">
        <UrlSearchField hint={t('A name or an address')} />
        {(hasSeveralUsers || url.user) && <Picker route="/api/users" {...choice('user', t('User'))} />}
        <Select
          allowDeselect
          {...choice('action', t('Action'))}
          searchable
          data={ACTIONS.map((value) => ({ value, label: actionLabel(value) }))}
        />
      </Group>
      <Group gap="xs" mt={-6}>
        <TimeRange />
      </Group>
      <AuditList query={entries} paging={paging} />
    </>
  );
}
