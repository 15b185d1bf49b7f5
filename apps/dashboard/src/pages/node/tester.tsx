import { Card, Group, Select, SimpleGrid, Stack, Switch, Text } from '@mantine/core';
import { FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'react-router';
import { api, dataOf, type Schemas } from '../../api/client';
import { useToolset } from '../../api/node-queries';
import type { AppOrigin } from '../../app-host/app-props';
import { AppView, useAppTemplate } from '../../app-host/app-view';
import { t } from '../../language';
import { ArgumentsForm } from '../../parts/arguments-form';
import { CallResult } from '../../parts/call-result';
import { Json } from '../../parts/json';
import { Empty, Loaded } from '../../parts/loaded';
import { Section, useUrlState } from '../../parts/page';
import { Chip, Notice } from '../../parts/tone';
import type { Retry } from '../activity/try-again';
import { NoTools } from './tool-list';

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
  const [retry] = useState(useLocation().state as Retry | null);
  const toolset = useToolset(nodeId);
  // Once it is on screen, no other tool takes its place unasked.
  const [first, setFirst] = useState<string>();
  if (!first && toolset.data?.tools[0]) setFirst(toolset.data.tools[0].name);
  const name = url.tool ?? first;

  const appOf = (tool?: string): AppOrigin | undefined =>
    toolset.data?.origins.find((origin) => origin.name === tool && origin.appUri && url.as !== 'endpoint');
  // Fetched while the form is filled in, so that the App is there with the result.
  useAppTemplate(appOf(name));

  async function call(tool: string, args: Record<string, unknown>): Promise<void> {
    setOutcome(undefined);
    const started = performance.now();
    const result = await dataOf(
      api.POST('/api/mcp-servers/{id}/call', {
        params: { path: { id: nodeId }, query: { as: url.as === 'endpoint' ? 'endpoint' : 'service' } },
        body: { name: tool, arguments: args },
      }),
    );
    setOutcome({ tool, args, at: started, result, ms: Math.round(performance.now() - started) });
  }

  return (
    <Loaded query={toolset}>
      {({ tools }) => {
        const tool = tools.find((each) => each.name === name);
        const retried = retry?.tool === name ? retry : undefined;
        if (tools.length === 0)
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
                  data={tools.map((each) => each.name)}
                  value={tool?.name ?? null}
                  error={!tool && t(`This node does not offer ${name} now.`, `这个节点目前不提供 ${name}。`)}
                  onChange={(chosen) => setUrl({ tool: chosen })}
                />
                <Text size="sm" c="dimmed">
                  {tool?.description}
                </Text>
                <Switch
                  label={t('Show the reply as the endpoint gets it', '按接入点收到的样子显示回复')}
                  checked={url.as === 'endpoint'}
                  onChange={({ target }) => setUrl({ as: target.checked ? 'endpoint' : null })}
                />
                {retried?.isIncomplete && (
                  <Notice tone="warn">
                    {t(
                      'The log does not hold all arguments of that call: some were masked, clipped or not stored. Enter those again.',
                      '记录中没有那次调用的全部参数：有的被隐藏、截断或未保存，请重新填写。',
                    )}
                  </Notice>
                )}
                {tool && (
                  <ArgumentsForm
                    key={tool.name}
                    schema={tool.inputSchema}
                    initial={retried?.arguments}
                    submit={t('Run', '运行')}
                    onSubmit={(args) => call(tool.name, args)}
                  />
                )}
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
