import { Group, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { AlarmClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { askerOf } from '../../../../../src/contracts/rules';
import { describeRepeat } from '../../../../../src/contracts/schedule';
import { refresh, type Schemas } from '../../api/client';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { ArgumentTable } from '../../parts/argument-table';
import { PageLink } from '../../parts/links';
import { ActingRule } from '../../parts/rule-sentences';
import { StepList } from '../../parts/step-list';
import { Hint } from '../../parts/text';
import { dueTime, fullTime, useNow } from '../../parts/time';
import { Chip, Notice, type Tone } from '../../parts/tone';

type Approval = Schemas['Approval'];

/** A member, and whoever holds a link, gets only the role. */
export const deciderOf = (role: string | null, name: string | null): string | undefined =>
  name ?? { admin: t('an admin'), member: t('its owner'), link: t('the holder of the link') }[role ?? ''];

export const CallLink = ({ requestId }: { requestId: string }): ReactNode => (
  <PageLink
    to={`/activity?request=${requestId}`}
    size="sm"
    underline="always"
    onClick={() => modals.closeAll()}
  >
    {t('Show the call')}
  </PageLink>
);

export function requestOf({ tool, summary, later, ...node }: Approval): string {
  const asker = askerOf(node, t);
  if (later)
    return summary
      ? t('{asker} asks for later: {summary}', { asker, summary })
      : t('{asker} asks to run {tool} later', { asker, tool });
  return summary
    ? t('{asker} asks: {summary}', { asker, summary })
    : t('{asker} asks to run {tool}', { asker, tool });
}

export const sayLater = ({ dueAt, schedule }: NonNullable<Approval['later']>): string =>
  t.sentences(
    t('For {time}.', { time: dueTime(dueAt, schedule?.timeZone) }),
    schedule && describeRepeat(schedule.repeat, t),
  );

export function StatusChip({ approval: { status } }: { approval: Approval }): ReactNode {
  const states: Record<typeof status, [Tone, string]> = {
    pending: ['warn', t('Waiting')],
    approved: ['good', t('Approved')],
    denied: ['off', t('Denied')],
    expired: ['off', t('Expired')],
  };
  return <Chip tone={states[status][0]}>{states[status][1]}</Chip>;
}

/** Approving a call for later only stores it, so its outcome says nothing of a run. */
function endOfSetting({ outcome, cause }: Approval): [Tone, string] {
  if (outcome === 'ok') return ['good', t('It was set for later. Activity shows when it runs.')];
  if (outcome === 'running') return ['off', t('It is being set…')];
  if (outcome === 'lost')
    return ['bad', t('Switchboard stopped meanwhile. Look under Messages to see whether it was set.')];
  return ['bad', t.sentences(t('It could not be set, and will not run.'), cause)];
}

/** What became of an approved call. */
export function endOf(approval: Approval): [Tone, string] | undefined {
  const { outcome, cause = '', later, steps } = approval;
  if (!outcome) return undefined;
  if (later) return endOfSetting(approval);
  // Some steps of a routine may have failed, or may still wait for their time or for another approval.
  if (outcome === 'ok' && steps?.length)
    return ['good', t('It was started. Activity shows which steps have run.')];
  if (outcome === 'ok') return ['good', t('It has run.')];
  if (outcome === 'running') return ['off', t('It is running…')];
  if (outcome === 'refused') return ['warn', t.sentences(t('It could no longer be run.'), cause)];
  if (outcome === 'lost') return ['bad', t('Switchboard stopped before it ended. It may have run.')];
  return ['bad', t('The call failed. Activity in the dashboard says why.')];
}

interface Props {
  approval: Approval;
  /** Left out for a viewer, who does not see the arguments either. */
  decide?: (action: 'approve' | 'deny') => Promise<unknown>;
}

/** All that a person needs to decide, and the two buttons. */
export function ApprovalDetails({ approval, decide }: Props): ReactNode {
  const { status, serviceName, createdAt, expiresAt, later, steps = [] } = approval;
  const decider = deciderOf(approval.decidedBy, approval.deciderName);
  const now = useNow(1000);
  const minutes = Math.max(1, Math.ceil((Date.parse(expiresAt) - now) / 60_000));
  const end = endOf(approval);
  // Refresh after a failure too, since it means that someone else has decided or that the request has expired.
  const press = (action: 'approve' | 'deny'): Promise<unknown> =>
    Promise.resolve(decide?.(action)).finally(() => refresh());
  return (
    <Stack>
      <Group gap="xs" role="status">
        <StatusChip approval={approval} />
        <Hint>
          {status === 'pending' &&
            t('Expires in {count, plural, one {# minute} other {# minutes}}', {
              count: Math.min(minutes, 10),
            })}
          {decider && t('by {decider}', { decider })}
        </Hint>
      </Group>
      <Hint>
        {serviceName} · {fullTime(createdAt)}
      </Hint>
      {later && (
        <Notice tone={status === 'pending' ? 'warn' : 'off'} icon={<AlarmClock size={18} />}>
          <Text fw={600}>{sayLater(later)}</Text>
          {status === 'pending' &&
            t.sentences(
              Date.parse(later.dueAt) > now
                ? t('Approving sets it for that time, and does not run it now.')
                : t('That time has passed, so approving runs it now.'),
              later.schedule && t('The approval also covers every repeat.'),
            )}
        </Notice>
      )}
      <ArgumentTable args={approval.arguments} />
      <StepList steps={steps} />
      {Object.keys(approval.arguments).length + steps.length === 0 && (
        <Text size="sm">
          {decide ? t('It has no arguments.') : t('A viewer does not see its arguments.')}
        </Text>
      )}
      <ActingRule rule={approval.rule} />
      {end && <Notice tone={end[0]}>{end[1]}</Notice>}
      {status === 'pending' && decide && (
        <Group grow>
          <ActionButton size="md" variant="default" action={() => press('deny')}>
            {t('Deny')}
          </ActionButton>
          <ActionButton size="md" action={() => press('approve')}>
            {t('Approve')}
          </ActionButton>
        </Group>
      )}
    </Stack>
  );
}
