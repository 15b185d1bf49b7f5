import { Anchor, Card, Group, SegmentedControl, SimpleGrid, Text } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link, Navigate } from 'react-router';
import { type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { Empty, Loaded } from '../../parts/loaded';
import { Page, Section, useUrlState } from '../../parts/page';
import { BROWSER_TIME_ZONE } from '../../parts/time-zone-select';
import { Chip } from '../../parts/tone';
import { DroppedRecords } from '../activity/dropped-records';
import { STATUS_TONES, statusLabel } from '../nodes/node-status';
import { Attention } from './attention';

// The charting library is as large as all the rest.
const Charts = lazy(() => import('./charts'));

export function Overview(): ReactNode {
  const [url, setUrl] = useUrlState();
  const range = url.range === '30d' ? '30d' : '24h';
  const nodes = useQuery(
    'get',
    '/api/mcp-servers',
    { params: { query: { status: 'disconnected', limit: 5 } } },
    { gcTime: 0 },
  );
  const stats = useQuery(
    'get',
    '/api/stats',
    { params: { query: { range, timeZone: BROWSER_TIME_ZONE } } },
    { placeholderData: keepPreviousData },
  );
  if (useUser().isAdmin && nodes.data && Object.values(nodes.data.counts).every((amount) => amount === 0))
    return <Navigate to="/welcome" replace />;

  const ranges = (
    <SegmentedControl
      size="xs"
      value={range}
      onChange={(value) => setUrl({ range: value })}
      data={[
        { value: '24h', label: t('24 hours') },
        { value: '30d', label: t('30 days') },
      ]}
    />
  );
  return (
    <Page title={t('Overview')} manual="monitoring.md" actions={ranges}>
      <Loaded query={nodes}>
        {({ counts, items, total }) => (
          <>
            <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs">
              {(['connected', 'disconnected', 'disabled'] as const).map((status) => (
                <Card key={status} component={Link} to={`/nodes?status=${status}`} py="sm">
                  <Group justify="space-between">
                    <Chip tone={STATUS_TONES[status]}>{statusLabel(status)}</Chip>
                    <Text fz={26} fw={700}>
                      {counts[status]?.toLocaleString(t.locale)}
                    </Text>
                  </Group>
                </Card>
              ))}
            </SimpleGrid>
            <Attention nodes={items} total={total} />
          </>
        )}
      </Loaded>
      <DroppedRecords />
      <Loaded query={stats}>
        {({ series, slowest, mostFailing, busiestNodes, mostFailingNodes }) =>
          series.some(({ calls }) => calls) ? (
            <>
              <Suspense>
                <Charts series={series} isDaily={series.length > 24} />
              </Suspense>
              <SimpleGrid cols={{ base: 1, md: 2 }}>
                <TopTools
                  title={t('Slowest tools')}
                  tools={slowest}
                  figure={({ meanMs }) => `${meanMs} ms`}
                />
                <TopTools
                  title={t('Tools that most often did not succeed')}
                  tools={mostFailing}
                  figure={({ failures, calls }) => `${failures} / ${calls}`}
                />
                {busiestNodes.length > 1 && (
                  <>
                    <TopNodes
                      title={t('Busiest nodes')}
                      nodes={busiestNodes}
                      figure={({ calls }) => `${calls}`}
                    />
                    <TopNodes
                      title={t('Nodes whose calls most often did not succeed')}
                      nodes={mostFailingNodes}
                      figure={({ failures, calls }) => `${failures} / ${calls}`}
                    />
                  </>
                )}
              </SimpleGrid>
            </>
          ) : (
            <Card>
              <Empty
                icon={ChartColumn}
                text={t('No calls in this time. Ask a speaker to use a tool, and the charts begin.')}
              />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}

type ToolFigures = Schemas['Stats']['slowest'][number];

const TopTools = ({
  title,
  tools,
  figure,
}: {
  title: string;
  tools: ToolFigures[];
  figure: (tool: ToolFigures) => string;
}): ReactNode => (
  <Section title={title}>
    {tools.length === 0 && (
      <Text size="sm" c="dimmed">
        {t('None.')}
      </Text>
    )}
    {tools.map((each) => (
      <Group key={each.serviceName + each.tool} justify="space-between" wrap="nowrap">
        <Text size="sm" c="dimmed">
          <Anchor
            component={Link}
            to={`/activity?q=${encodeURIComponent(each.tool)}`}
            ff="monospace"
            inherit
            underline="always"
          >
            {each.tool}
          </Anchor>{' '}
          · {each.serviceName}
        </Text>
        <Text size="sm" flex="none">
          {figure(each)}
        </Text>
      </Group>
    ))}
  </Section>
);

type NodeFigures = Schemas['Stats']['busiestNodes'][number];

const TopNodes = ({
  title,
  nodes,
  figure,
}: {
  title: string;
  nodes: NodeFigures[];
  figure: (node: NodeFigures) => string;
}): ReactNode => (
  <Section title={title}>
    {nodes.length === 0 && (
      <Text size="sm" c="dimmed">
        {t('None.')}
      </Text>
    )}
    {nodes.map((node) => (
      <Group key={node.id} justify="space-between" wrap="nowrap">
        <Anchor component={Link} to={`/nodes/${node.id}?tab=activity`} size="sm" underline="always">
          {node.name}
        </Anchor>
        <Text size="sm" flex="none">
          {figure(node)}
        </Text>
      </Group>
    ))}
  </Section>
);
