import { Button, Card, Group, Select, Stack, Text, UnstyledButton } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { Activity, Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { ALL, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows, useUrlState } from '../../parts/page';
import { PAGE_SIZE, Pager } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { Adaptations, CallDetails, OutcomeChip, outcomes, summaryOf } from './call-details';

/** Follows the call log live. Pausing fixes the end of the time shown, so it too survives a reload. */
export function CallList({ nodeId }: { nodeId?: string }): ReactNode {
  const [{ q = '', service, outcome, until, page: pageText }, setUrl] = useUrlState();
  const page = Number(pageText) || 1;
  const query = {
    q,
    nodeId,
    serviceId: service,
    outcome: outcome as Schemas['Call']['outcome'],
    to: until,
    limit: PAGE_SIZE,
    offset: (page - 1) * PAGE_SIZE,
  };
  const calls = useQuery(
    'get',
    '/api/calls',
    { params: { query } },
    { placeholderData: keepPreviousData, staleTime: until ? 'static' : 0 },
  );
  const services = useQuery('get', '/api/mcp-services', { params: { query: ALL } }).data?.items ?? [];
  // The newest call's own time, since this browser's clock may differ from the gateway's.
  const now = (): string =>
    calls.data?.items
      .map(({ at }) => at)
      .toSorted()
      .at(-1) ?? new Date().toISOString();
  const filter = (key: string, label: string, value?: string): object => ({
    flex: '1 1 8rem',
    'aria-label': label,
    placeholder: label,
    value: value ?? null,
    clearable: true,
    clearButtonProps: { 'aria-label': t('Clear', '清除') },
    onChange: (chosen: string | null) => setUrl({ [key]: chosen, page: null }),
  });

  return (
    <Stack>
      <Group gap="xs">
        <SearchField
          initial={q}
          hint={t('Tool, node or service', '工具、节点或服务')}
          onSearch={(text) => setUrl({ q: text, page: null })}
        />
        <Select
          {...filter('service', t('Service', '服务'), service)}
          data={services.map(({ id, name }) => ({ value: id, label: name }))}
        />
        <Select
          {...filter('outcome', t('Outcome', '结果'), outcome)}
          data={Object.entries(outcomes()).map(([value, [, label]]) => ({ value, label }))}
        />
        <Button
          variant={until ? 'filled' : 'default'}
          leftSection={until ? <Play size={16} /> : <Pause size={16} />}
          onClick={() => setUrl({ until: until ? null : now(), page: null })}
        >
          {until ? t('Resume', '继续') : t('Pause', '暂停')}
        </Button>
      </Group>
      <Loaded query={calls}>
        {({ items, total }) =>
          total ? (
            <>
              <Rows>
                {items.map((call) => (
                  <CallRow key={call.id} call={call} />
                ))}
              </Rows>
              <Pager
                page={page}
                total={total}
                onChange={(next) => setUrl({ page: `${next}`, until: until ?? now() })}
              />
            </>
          ) : (
            <Card>
              <Empty
                icon={Activity}
                text={
                  q || service || outcome
                    ? t('No call matches. Try fewer filters.', '没有匹配的调用，请减少筛选条件。')
                    : t(
                        'No call has arrived. If the assistant says that it did something, it did not call a tool.',
                        '还没有收到调用。如果助手声称已经完成，它其实没有调用工具。',
                      )
                }
              />
            </Card>
          )
        }
      </Loaded>
    </Stack>
  );
}

const CallRow = ({ call }: { call: Schemas['Call'] }): ReactNode => (
  <UnstyledButton p="sm" onClick={() => openDialog(call.tool, () => <CallDetails call={call} />)}>
    <Group gap="xs">
      <OutcomeChip call={call} />
      <Text size="sm" ff="monospace" fw={600}>
        {call.tool}
      </Text>
      <Adaptations call={call} />
      <Text size="xs" c="dimmed" ml="auto">
        {summaryOf(call)}
      </Text>
    </Group>
    {call.cause && (
      <Text size="sm" mt={4} lineClamp={2}>
        {call.cause}
      </Text>
    )}
  </UnstyledButton>
);
