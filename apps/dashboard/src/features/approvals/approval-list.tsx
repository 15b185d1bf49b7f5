import { Button, Group, Text, UnstyledButton } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { asText } from '../../parts/arguments-form';
import { openDialog } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { PagedRows } from '../../parts/paged-rows';
import { pageQuery, useUrlPage } from '../../parts/pager';
import { Ago } from '../../parts/time';
import { Notice } from '../../parts/tone';
import { ApprovalDetails, endOf, requestOf, StatusChip } from './approval-details';

type Approval = Schemas['Approval'];

/** In a dialog of its own, since a list moves under the finger when another request arrives. */
const openApproval = (approval: Approval): void =>
  openDialog(requestOf(approval), () => <LiveApproval id={approval.id} />, 'md');

function LiveApproval({ id }: { id: string }): ReactNode {
  const { mayAct } = useUser();
  return (
    <Loaded query={useQuery('get', '/api/approvals/{id}', byId(id))}>
      {(approval) => (
        <ApprovalDetails
          approval={approval}
          decide={mayAct ? (action) => api.POST(`/api/approvals/{id}/${action}`, byId(id)) : undefined}
        />
      )}
    </Loaded>
  );
}

export function PendingApprovals(): ReactNode {
  const { items = [], total = 0 } =
    useQuery('get', '/api/approvals', { params: { query: { status: 'pending', limit: 1 } } }).data ?? {};
  const { pathname } = useLocation();
  const [newest] = items;
  if (!useUser().mayAct || !newest || pathname === '/approvals') return null;
  return (
    <Notice tone="warn" py="xs">
      <Group justify="space-between" gap="xs">
        {total === 1 ? requestOf(newest) : t('{total} calls are waiting for approval', { total })}
        {total === 1 ? (
          <Button size="xs" onClick={() => openApproval(newest)}>
            {t('Decide')}
          </Button>
        ) : (
          <Button size="xs" component={Link} to="/approvals">
            {t('Decide')}
          </Button>
        )}
      </Group>
    </Notice>
  );
}

export function ApprovalList(): ReactNode {
  const [page, setPage] = useUrlPage();
  const approvals = useQuery(
    'get',
    '/api/approvals',
    { params: { query: pageQuery(page) } },
    { placeholderData: keepPreviousData },
  );
  return (
    <PagedRows
      query={approvals}
      page={page}
      onPage={setPage}
      empty={
        <Empty
          icon={ShieldCheck}
          text={t(
            'Nothing has asked for approval. To guard a tool, open its node, and then "Choose the tools".',
          )}
        />
      }
    >
      {(approval) => <ApprovalRow key={approval.id} approval={approval} />}
    </PagedRows>
  );
}

const ApprovalRow = ({ approval }: { approval: Approval }): ReactNode => (
  <UnstyledButton w="100%" display="block" onClick={() => openApproval(approval)}>
    <Group gap="xs">
      <StatusChip approval={approval} />
      <Text size="sm" fw={600}>
        {requestOf(approval)}
      </Text>
      <Text size="xs" c="dimmed" ml="auto">
        <Ago time={approval.createdAt} />
      </Text>
    </Group>
    <Text size="sm" mt={4} lineClamp={2}>
      {Object.entries(approval.arguments)
        .map(([name, value]) => `${name}: ${asText(value)}`)
        .join(' · ')}
    </Text>
    <Text size="sm" c="dimmed">
      {endOf(approval)?.[1]}
    </Text>
  </UnstyledButton>
);
