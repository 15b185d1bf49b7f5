import { Badge, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { Json, parseJson } from '../../parts/json';
import { ActingRule } from '../../parts/rule-sentences';
import { fullTime } from '../../parts/time';
import { Chip, Notice, type Tone } from '../../parts/tone';
import { deciderName } from '../approvals/approval-details';
import { AllowKinds } from './allow-kinds';
import { TryAgain } from './try-again';

type Call = Schemas['Call'];

export const outcomes = (): Record<Call['outcome'], [Tone, string]> => ({
  ok: ['good', t('Succeeded', '成功')],
  error: ['warn', t('Tool error', '工具报错')],
  failed: ['bad', t('Failed', '失败')],
  refused: ['off', t('Refused', '已拒绝')],
  held: ['off', t('Held by a rule', '被规则暂缓')],
});

const frontLabel = (front: Call['front']): string =>
  ({
    endpoint: t('Speaker', '音箱'),
    api: t('Tester or API', '试用或 API'),
    mcp: t('MCP host', 'MCP 客户端'),
    app: 'App',
    chat: t('Chat', '对话'),
  })[front];

export const OutcomeChip = ({ call }: { call: Call }): ReactNode => (
  <Chip tone={outcomes()[call.outcome][0]}>{outcomes()[call.outcome][1]}</Chip>
);

export function Adaptations({ call }: { call: Call }): ReactNode {
  const labels = {
    renamed: t('renamed', '已改名'),
    arguments: t('arguments changed', '参数已调整'),
    selected: t('fields selected', '已筛选'),
    select_failed: t('selection not applied', '筛选未生效'),
    shrunk: t('made smaller', '已压缩'),
    cut: t('cut', '已截断'),
    ticket: t('got a ticket', '发放了 ticket'),
    joined: t('joined an earlier call', '并入之前的调用'),
    undelivered: t('reply not delivered', '回复未送达'),
  };
  const approval =
    call.approvedBy &&
    t(`approved by ${deciderName(call.approvedBy)}`, `由${deciderName(call.approvedBy)}批准`);
  const badges = [...call.adaptations.map((adaptation) => labels[adaptation]), approval];
  return badges.map((label) => label && <Badge key={label}>{label}</Badge>);
}

export const summaryOf = (
  call: Schemas['RunningCall'] & Partial<Pick<Schemas['Call'], 'durationMs' | 'agentId' | 'serialNumber'>>,
): string =>
  [
    fullTime(call.at),
    call.nodeName,
    call.serviceName,
    frontLabel(call.front),
    call.agentId && `agentId ${call.agentId}`,
    call.serialNumber && `serialNumber ${call.serialNumber}`,
    call.durationMs !== undefined && `${call.durationMs} ms`,
  ]
    .filter(Boolean)
    .join(' · ');

export function CallDetails({ call }: { call: Call }): ReactNode {
  const { mayAct } = useUser();
  const bodies = [
    [t('What came in', '收到的参数'), call.arguments],
    [
      call.outcome === 'refused' || call.outcome === 'held'
        ? t('What the service would have got', '本来要发给服务的参数')
        : t('What the service got', '发给服务的参数'),
      call.sentArguments,
    ],
    [t('The result', '结果'), call.result ?? (call.outcome === 'ok' ? null : call.cause)],
    [
      call.front === 'chat'
        ? t('What the model got', '发给模型的回复')
        : t('What the endpoint got', '发给接入点的回复'),
      call.reply,
    ],
  ];
  return (
    <Stack gap="sm">
      <Group gap={6}>
        <OutcomeChip call={call} />
        <Adaptations call={call} />
      </Group>
      <Text size="sm" c="dimmed">
        {summaryOf(call)}
      </Text>
      {call.adaptations.includes('undelivered') && (
        <Notice tone="warn">
          {t(
            'The connection had closed before the reply was ready, so the speaker never got it.',
            '回复就绪前连接已经断开，音箱没有收到它。',
          )}
        </Notice>
      )}
      {call.adaptations.includes('select_failed') && (
        <Notice tone="warn">
          {t('The selection was not applied. ', '结果筛选没有生效。')}
          {call.cause}
        </Notice>
      )}
      <ActingRule rule={call.rule} />
      {mayAct && call.outcome === 'refused' && call.rule?.kinds && (
        <AllowKinds call={call} kinds={call.rule.kinds} />
      )}
      {call.arguments === null && (
        <Text size="sm">
          {mayAct
            ? t('Arguments and results were not being stored.', '当时未开启参数和结果的保存。')
            : t('A viewer does not see arguments and results.', '查看者看不到参数和结果。')}
        </Text>
      )}
      {bodies.map(
        ([title, body]) =>
          body && (
            <div key={title}>
              <Text size="sm" fw={600}>
                {title}
              </Text>
              <Json value={parseJson(body) ?? body} />
            </div>
          ),
      )}
      {mayAct && <TryAgain call={call} />}
    </Stack>
  );
}
