import { Button, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { api, byId, KEEP_PREVIOUS, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { asText } from '../../parts/argument-field';
import { openDialog } from '../../parts/dialogs';
import { EmptyCard, Loaded } from '../../parts/loaded';
import { LoadedRows } from '../../parts/loaded-rows';
import { useUrlPaging } from '../../parts/pager';
import { Caption, Hint, Subheading } from '../../parts/text';
import { Ago } from '../../parts/time';
import { Notice } from '../../parts/tone';
import {
  ApprovalDetails,
  CallLink,
  deciderOf,
  endOf,
  requestOf,
  sayLater,
  StatusChip,
} from './approval-details';

type Approval = Schemas['Approval'];

/** A request is decided in a dialog, since the rows of a list move when another request arrives. */
const openApproval = (approval: Approval): void =>
  openDialog(requestOf(approval), () => <LiveApproval id={approval.id} />, 'md');

function LiveApproval({ id }: { id: string }): ReactNode {
  const { mayAct } = useUser();
  return (
    <Loaded query={useQuery('get', '/api/approvals/{id}', byId(id))}>
      {(approval) => (
        <Stack>
          <ApprovalDetails
            approval={approval}
            decide={mayAct ? (action) => api.POST(`/api/approvals/{id}/${action}`, byId(id)) : undefined}
          />
          <CallLink requestId={id} />
        </Stack>
      )}
    </Loaded>
  );
}

/** Gives the newest approval that waits, and how many do. */
export const usePendingApprovals = (): { items: Schemas['Approval'][]; total: number } | undefined =>
  useQuery('get', '/api/approvals', { params: { query: { status: 'pending', limit: 1 } } }).data;

export function PendingApprovals(): ReactNode {
  const { items = [], total = 0 } = usePendingApprovals() ?? {};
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
  const paging = useUrlPaging();
  const approvals = useQuery('get', '/api/approvals', { params: { query: paging.query } }, KEEP_PREVIOUS);
  const hint = t(
    'Nothing has asked for approval. To guard a tool, open its node, and then "Choose the tools".',
  );
  return (
    <LoadedRows query={approvals} paging={paging} empty={<EmptyCard icon={ShieldCheck} text={hint} />}>
      {(approval) => <ApprovalRow key={approval.id} approval={approval} />}
    </LoadedRows>
  );
}

function ApprovalRow({ approval }: { approval: Approval }): ReactNode {
  const decider = deciderOf(approval.decidedBy, approval.deciderName);
  return (
    <UnstyledButton w="100%" display="block" onClick={() => openApproval(approval)}>
      <Group gap="xs">
        <StatusChip approval={approval} />
        <Subheading>{requestOf(approval)}</Subheading>
        <Caption ml="auto">
          {decider && `${t('by {decider}', { decider })} · `}
          <Ago time={approval.createdAt} />
        </Caption>
      </Group>
      {approval.later && <Subheading mt={4}>{sayLater(approval.later)}</Subheading>}
      <Text size="sm" mt={4} lineClamp={2}>
        {Object.entries(approval.arguments)
          .map(([name, value]) => `${name}: ${asText(value)}`)
          .join(' · ')}
      </Text>
      <Text size="sm" lineClamp={2}>
        {approval.steps?.map(({ number, tool, summary }) => `${number}. ${summary || tool}`).join(' · ')}
      </Text>
      <Hint>{endOf(approval)?.[1]}</Hint>
    </UnstyledButton>
  );
}
