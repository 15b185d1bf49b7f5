import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { askerOf } from '../../../../../src/contracts/rules';
import { refresh, type Schemas } from '../../api/client';
import { count, t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { asText } from '../../parts/arguments-form';
import { ActingRule } from '../../parts/rule-sentences';
import { fullTime, useNow } from '../../parts/time';
import { Chip, Notice, type Tone } from '../../parts/tone';

type Approval = Schemas['Approval'];

export const deciderName = (decidedBy: string): string =>
  ({
    admin: t('the admin', '管理员'),
    member: t('its owner', '它的主人'),
    link: t('the holder of the link', '持有链接的人'),
  })[decidedBy] ?? decidedBy;

export const requestOf = ({ tool, summary, ...node }: Approval): string =>
  summary
    ? t(`${askerOf(node, t)} asks: ${summary}`, `${askerOf(node, t)} 请求：${summary}`)
    : t(`${askerOf(node, t)} asks to run ${tool}`, `${askerOf(node, t)} 请求执行 ${tool}`);

export function StatusChip({ approval: { status } }: { approval: Approval }): ReactNode {
  const states: Record<typeof status, [Tone, string]> = {
    pending: ['warn', t('Waiting', '等待审批')],
    approved: ['good', t('Approved', '已批准')],
    denied: ['off', t('Denied', '已拒绝')],
    expired: ['off', t('Expired', '已过期')],
  };
  return <Chip tone={states[status][0]}>{states[status][1]}</Chip>;
}

/** What became of an approved call. */
export function endOf({ outcome, cause = '' }: Approval): [Tone, string] | undefined {
  if (!outcome) return undefined;
  if (outcome === 'ok') return ['good', t('It has run.', '已执行。')];
  if (outcome === 'running') return ['off', t('It is running…', '正在执行…')];
  if (outcome === 'refused') return ['warn', t('It could no longer be run. ', '已无法执行。') + cause];
  if (outcome === 'lost')
    return [
      'bad',
      t(
        'Switchboard stopped before it ended. It may have run.',
        'Switchboard 在它结束前停止了，可能已经执行。',
      ),
    ];
  return [
    'bad',
    t('The call failed. Activity in the dashboard says why.', '调用失败，原因见管理界面的“活动”页面。'),
  ];
}

interface Props {
  approval: Approval;
  /** Left out for a viewer, who does not see the arguments either. */
  decide?: (action: 'approve' | 'deny') => Promise<unknown>;
}

/** All that a person needs to decide, and the two buttons. */
export function ApprovalDetails({ approval, decide }: Props): ReactNode {
  const { status, serviceName, createdAt, expiresAt, decidedBy } = approval;
  const minutes = Math.max(1, Math.ceil((Date.parse(expiresAt) - useNow(5000)) / 60_000));
  const args = Object.entries(approval.arguments);
  const end = endOf(approval);
  // A refusal means that someone else was quicker, or that time has run out.
  const press = (action: 'approve' | 'deny'): Promise<unknown> =>
    Promise.resolve(decide?.(action)).finally(() => refresh());
  return (
    <Stack>
      <Group gap="xs" role="status">
        <StatusChip approval={approval} />
        <Text size="sm" c="dimmed">
          {status === 'pending' &&
            t(`Expires in ${count(Math.min(minutes, 10), 'minute')}`, `${Math.min(minutes, 10)} 分钟后过期`)}
          {decidedBy && t(`by ${deciderName(decidedBy)}`, `由${deciderName(decidedBy)}处理`)}
        </Text>
      </Group>
      <Text size="sm" c="dimmed">
        {serviceName} · {fullTime(createdAt)}
      </Text>
      {args.length ? (
        <dl className="arguments">
          {args.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{asText(value) || JSON.stringify(value)}</dd>
            </div>
          ))}
        </dl>
      ) : (
        <Text size="sm">
          {decide
            ? t('It has no arguments.', '没有参数。')
            : t('A viewer does not see its arguments.', '查看者看不到参数。')}
        </Text>
      )}
      <ActingRule rule={approval.rule} />
      {end && <Notice tone={end[0]}>{end[1]}</Notice>}
      {status === 'pending' && decide && (
        <Group grow>
          <ActionButton size="md" variant="default" action={() => press('deny')}>
            {t('Deny', '拒绝')}
          </ActionButton>
          <ActionButton size="md" action={() => press('approve')}>
            {t('Approve', '批准')}
          </ActionButton>
        </Group>
      )}
    </Stack>
  );
}
