import { Card, Group, Select, SimpleGrid, Stack, Switch, Text } from '@mantine/core';
import { FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'react-router';
import { api, dataOf, type Schemas } from '../../api/client';
import type { AppOrigin } from '../../app-host/app-props';
import { AppView, useAppTemplate } from '../../app-host/app-view';
import { t } from '../../language';
import { ArgumentsForm } from '../../parts/arguments-form';
import { CallResult } from '../../parts/call-result';
import { isRecord, Json } from '../../parts/json';
import { Empty, Loaded } from '../../parts/loaded';
import { Section, useUrlState } from '../../parts/page';
import { Chip } from '../../parts/tone';
import { NoTools, useToolset } from './tool-list';

interface Outcome {
  tool: string;
  args: Record<string, unknown>;
  at: number;
  result: Schemas['CallResult'];
  ms: number;
}

export function Tester({ nodeId }: { nodeId: string }): ReactNode {
  const [url, setUrl] = useUrlState();
  const [outcome, setOutcome] = useState<Outcome>();
  const [retried] = useState(useLocation().state as { tool: string; arguments: unknown } | null);
  const toolset = useToolset(nodeId);

  const appOf = (name?: string): AppOrigin | undefined =>
    toolset.data?.origins.find((origin) => origin.name === name && origin.appUri && url.as !== 'endpoint');
  // Fetched while the form is filled in, so that the App is there with the result.
  useAppTemplate(appOf(url.tool ?? toolset.data?.tools[0]?.name));

  async function call(name: string, args: Record<string, unknown>): Promise<void> {
    const started = performance.now();
    const result = await dataOf(
      api.POST('/api/mcp-servers/{id}/call', {
        params: { path: { id: nodeId }, query: { as: url.as === 'endpoint' ? 'endpoint' : 'service' } },
        body: { name, arguments: args },
      }),
    );
    setOutcome({ tool: name, args, at: started, result, ms: Math.round(performance.now() - started) });
  }

  return (
    <Loaded query={toolset}>
      {({ tools }) => {
        const tool = tools.find(({ name }) => name === url.tool) ?? tools[0];
        if (!tool)
          return (
            <Card>
              <NoTools />
            </Card>
          );
        return (
          <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
            <Card>
              <Stack>
                <Select
                  label={t('Tool', '工具')}
                  searchable
                  allowDeselect={false}
                  data={tools.map(({ name }) => name)}
                  value={tool.name}
                  onChange={(name) => setUrl({ tool: name })}
                />
                <Text size="sm" c="dimmed">
                  {tool.description}
                </Text>
                <Switch
                  label={t('Show the reply as the endpoint gets it', '按接入点收到的样子显示回复')}
                  checked={url.as === 'endpoint'}
                  onChange={({ target }) => setUrl({ as: target.checked ? 'endpoint' : null })}
                />
                <ArgumentsForm
                  key={tool.name}
                  schema={tool.inputSchema}
                  initial={
                    retried?.tool === tool.name && isRecord(retried.arguments) ? retried.arguments : undefined
                  }
                  submit={t('Run', '运行')}
                  onSubmit={(args) => call(tool.name, args)}
                />
              </Stack>
            </Card>
            <Section title={t('Result', '结果')}>
              {outcome ? (
                <Result key={outcome.at} {...outcome} nodeId={nodeId} app={appOf(outcome.tool)} />
              ) : (
                <Empty
                  icon={FlaskConical}
                  text={t(
                    'Run the tool to see its answer. It really runs.',
                    '运行工具即可看到回答。工具会被真实执行。',
                  )}
                />
              )}
            </Section>
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}

function Result({
  tool,
  args,
  result,
  ms,
  nodeId,
  app,
}: Outcome & { nodeId: string; app?: AppOrigin }): ReactNode {
  const [context, setContext] = useState<string>();
  return (
    <>
      <Group gap="xs" role="status">
        <Chip tone={result.isError ? 'bad' : 'good'}>
          {result.isError ? t('Failed', '失败') : t('Succeeded', '成功')}
        </Chip>
        <Text size="sm" c="dimmed">
          {tool} · {ms} ms
        </Text>
      </Group>
      {app && <AppView nodeId={nodeId} app={app} input={args} result={result} onContext={setContext} />}
      {context && (
        <div>
          <Text size="sm" fw={600}>
            {t('The App would tell the model', 'App 会告诉模型')}
          </Text>
          <Json value={context} />
        </div>
      )}
      <CallResult result={result} />
    </>
  );
}
