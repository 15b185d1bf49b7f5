import { Button, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { Activity, Pause, Play } from 'lucide-react';
import { type ComponentType, Fragment, type ReactNode } from 'react';
import { KEEP_PREVIOUS, type Schemas, useQuery } from '../../api/client';
import { now } from '../../api/clock';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { EmptyCard, Loaded } from '../../parts/loaded';
import { Rows, useUrlState } from '../../parts/page';
import { Pager, useUrlPaging } from '../../parts/pager';
import { RuleSentences } from '../../parts/rule-sentences';
import { Caption, Hint, ToolName } from '../../parts/text';
import { Chip } from '../../parts/tone';
import { rangeOf } from '../../parts/url-filters';
import { Adaptations, CallDetails, OutcomeChip, RunningDetails, summaryOf } from './call-details';
import { CallFilters } from './call-filters';
import { type AnyCall, withSteps } from './runs';

interface Props {
  nodeId?: string;
  /** Offers something to do with the calls that are shown. */
  Action: ComponentType<{ calls: Schemas['Call'][] }>;
}

/**
 * Follows the call log live. Pausing fixes the end of the time shown, so it too survives a reload. A later page has an
 * end of its own, so that new calls do not move its rows, and the first page is live again.
 */
export function CallList({ nodeId, Action }: Props): ReactNode {
  const [{ q = '', node, service, outcome, from, to, request, until, pagedAt }, setUrl] = useUrlState();
  const paging = useUrlPaging();
  const range = rangeOf({ from, to });
  const end = until ?? (paging.page > 1 ? pagedAt : undefined);
  const query = {
    q,
    nodeId: nodeId ?? node,
    serviceId: service,
    requestId: request,
    outcome: outcome as Schemas['Call']['outcome'],
    from: range.from,
    to: [range.to, end].toSorted()[0],
    ...paging.query,
  };
  const calls = useQuery(
    'get',
    '/api/calls',
    { params: { query } },
    { ...KEEP_PREVIOUS, staleTime: end ? 'static' : 0 },
  );
  const newest = (): string =>
    calls.data?.items
      .map(({ at }) => at)
      .toSorted()
      .at(-1) ?? new Date(now()).toISOString();
  // A paused list hides running calls, since it would never show that they have ended.
  const running = end ? [] : (calls.data?.running ?? []);

  return (
    <Stack>
      <CallFilters hasNode={Boolean(nodeId)}>
        <Button
          flex="none"
          variant={until ? 'filled' : 'default'}
          leftSection={until ? <Play size={16} /> : <Pause size={16} />}
          onClick={() => setUrl({ until: until ? null : (end ?? newest()), page: null })}
        >
          {until ? t('Resume') : t('Pause')}
        </Button>
      </CallFilters>
      {request && (
        <Group gap="xs">
          <Hint>{t('Only one call is shown.')}</Hint>
          <Button size="xs" variant="default" onClick={() => setUrl({ request: null })}>
            {t('Show all calls')}
          </Button>
        </Group>
      )}
      <Loaded query={calls}>
        {({ items, total }) =>
          total + running.length ? (
            <>
              <Action calls={items} />
              <Rows>
                {withSteps([...running, ...items]).map(({ call, steps }) => (
                  <Fragment key={keyOf(call)}>
                    <CallRow call={call} />
                    {steps.length > 0 && (
                      <Stack gap="xs" mt="xs" className="steps" role="list" aria-label={t('Steps')}>
                        {steps.map((step) => (
                          <div key={keyOf(step)} role="listitem">
                            <CallRow call={step} isUnderRun />
                          </div>
                        ))}
                      </Stack>
                    )}
                  </Fragment>
                ))}
              </Rows>
              <Pager
                {...paging}
                total={total}
                onChange={(next) => setUrl({ page: `${next}`, pagedAt: next > 1 ? (end ?? newest()) : null })}
              />
            </>
          ) : (
            <EmptyCard
              icon={Activity}
              text={
                until
                  ? t('No call matches. The list is paused, so it lacks the newest calls.')
                  : q || node || service || outcome || from || to || request
                    ? t('No call matches. Try fewer filters.')
                    : t(
                        'No call has arrived. If the assistant says that it did something, it did not call a tool.',
                      )
              }
            />
          )
        }
      </Loaded>
    </Stack>
  );
}

const keyOf = (call: AnyCall): string => ('outcome' in call ? call.id : `running ${call.id}`);

function CallRow({ call, isUnderRun }: { call: AnyCall; isUnderRun?: boolean }): ReactNode {
  const ended = 'outcome' in call ? call : undefined;
  const open = (): void =>
    openDialog(call.tool, () => (ended ? <CallDetails call={ended} /> : <RunningDetails call={call} />));
  return (
    <UnstyledButton w="100%" display="block" onClick={open}>
      <Group gap="xs">
        {ended ? <OutcomeChip call={ended} /> : <Chip tone="off">{t('Running…')}</Chip>}
        <ToolName>{isUnderRun ? `${call.step}. ${call.tool}` : call.tool}</ToolName>
        {ended && <Adaptations call={ended} />}
        <Caption ml="auto">{isUnderRun ? call.serviceName : summaryOf(call)}</Caption>
      </Group>
      {ended?.cause && (
        <Text size="sm" mt={4} lineClamp={2}>
          {ended.cause}
        </Text>
      )}
      {!ended?.cause && ended?.rule && <RuleSentences rule={ended.rule} mt={4} c="dimmed" lineClamp={2} />}
    </UnstyledButton>
  );
}
