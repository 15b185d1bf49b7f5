import { Badge, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { Json, parseJson } from '../../parts/json';
import { ActingRule } from '../../parts/rule-sentences';
import { Hint, Titled } from '../../parts/text';
import { fullTime } from '../../parts/time';
import { Chip, Notice, type Tone } from '../../parts/tone';
import { deciderOf } from '../approvals/approval-details';
import { AllowKinds } from './allow-kinds';
import { TryAgain } from './try-again';

type Call = Schemas['Call'];
type Body = [title: string, body: string | null];

export const outcomes = (): Record<Call['outcome'], [Tone, string]> => ({
  ok: ['good', t('Succeeded')],
  error: ['warn', t('Tool error')],
  failed: ['bad', t('Failed')],
  refused: ['off', t('Refused')],
  held: ['off', t('Held by a rule')],
  interrupted: ['warn', t('Interrupted, may have run')],
  continued: ['off', t('Follow-up')],
});

const frontLabel = (front: Call['front']): string =>
  ({
    endpoint: t('Speaker'),
    api: t('Tester or API'),
    mcp: t('MCP host'),
    app: 'App',
    chat: t('Chat'),
    schedule: t('Call for later'),
  })[front];

export const OutcomeChip = ({ call }: { call: Call }): ReactNode => (
  <Chip tone={outcomes()[call.outcome][0]}>{outcomes()[call.outcome][1]}</Chip>
);

export function Adaptations({ call }: { call: Call }): ReactNode {
  const labels = {
    renamed: t('renamed'),
    arguments: t('arguments changed'),
    selected: t('fields selected'),
    select_failed: t('selection not applied'),
    shrunk: t('made smaller'),
    cut: t('cut'),
    ticket: t('got a ticket'),
    joined: t('joined an earlier call'),
    undelivered: t('reply not delivered'),
    lines: t('waiting messages added'),
    asked: t('asked a question'),
  };
  const decider = deciderOf(call.approvedBy, call.deciderName);
  const approval =
    decider &&
    (call.approvedBy ? t('approved by {decider}', { decider }) : t('denied by {decider}', { decider }));
  const badges = [...call.adaptations.map((adaptation) => labels[adaptation]), approval];
  return badges.map((label) => label && <Badge key={label}>{label}</Badge>);
}

export const summaryOf = (
  call: Schemas['RunningCall'] &
    Partial<Pick<Schemas['Call'], 'outcome' | 'durationMs' | 'agentId' | 'serialNumber'>>,
): string =>
  [
    fullTime(call.at),
    call.nodeName,
    call.step && t('Step {number} of {routine}', { number: call.step, routine: call.routine ?? '' }),
    call.serviceName,
    frontLabel(call.front),
    call.agentId && `agentId ${call.agentId}`,
    call.serialNumber && `serialNumber ${call.serialNumber}`,
    call.durationMs !== undefined && call.outcome !== 'interrupted' && `${call.durationMs} ms`,
  ]
    .filter(Boolean)
    .join(' · ');

export function CallDetails({ call }: { call: Call }): ReactNode {
  const { mayAct } = useUser();
  const bodies: Body[] = [
    [
      call.outcome === 'refused' || call.outcome === 'held'
        ? t('What the service would have got')
        : t('What the service got'),
      call.sentArguments,
    ],
    [t('The result'), call.result ?? (call.outcome === 'ok' ? null : call.cause)],
    [call.front === 'chat' ? t('What the model got') : t('What the endpoint got'), call.reply],
  ];
  return (
    <Stack gap="sm">
      <Group gap={6}>
        <OutcomeChip call={call} />
        <Adaptations call={call} />
      </Group>
      <Hint>{summaryOf(call)}</Hint>
      {call.outcome === 'continued' && (
        <Text size="sm">
          {t('It ran nothing, and only asked after an earlier call. The charts do not count it.')}
        </Text>
      )}
      {call.adaptations.includes('undelivered') && (
        <Notice tone="warn">
          {t('The connection had closed before the reply was ready, so the speaker never got it.')}
        </Notice>
      )}
      {call.adaptations.includes('select_failed') && (
        <Notice tone="warn">{t.sentences(t('The selection was not applied.'), call.cause)}</Notice>
      )}
      <ActingRule rule={call.rule} />
      {mayAct && call.outcome === 'refused' && call.rule?.kinds && (
        <AllowKinds call={call} kinds={call.rule.kinds} />
      )}
      <Bodies given={call.arguments} others={bodies} />
      {mayAct && <TryAgain call={call} />}
    </Stack>
  );
}

export const RunningDetails = ({ call }: { call: Schemas['RunningCall'] }): ReactNode => (
  <Stack gap="sm">
    <Hint>{summaryOf(call)}</Hint>
    <Text size="sm">{t('It was still running when you opened it. The list shows how it ends.')}</Text>
    <Bodies given={call.arguments} others={[[t('What the service got'), call.sentArguments]]} />
  </Stack>
);

function Bodies({ given, others }: { given: string | null; others: Body[] }): ReactNode {
  const { mayAct } = useUser();
  return (
    <>
      {given === null && (
        <Text size="sm">
          {mayAct
            ? t('Arguments and results were not being stored.')
            : t('A viewer does not see arguments and results.')}
        </Text>
      )}
      {[[t('What came in'), given] satisfies Body, ...others].map(
        ([title, body]) =>
          body && (
            <Titled key={title} title={title}>
              <Json value={parseJson(body) ?? body} />
            </Titled>
          ),
      )}
    </>
  );
}
