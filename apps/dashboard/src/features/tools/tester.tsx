import { Card, Select, SimpleGrid, Stack, Switch } from '@mantine/core';
import { FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'react-router';
import { isHomeAssistant } from '../../../../../src/contracts/home-assistant';
import { isBehindSearch, useBindings, useTool, useToolset } from '../../api/node-queries';
import type { AppOrigin } from '../../app-host/app-props';
import { useAppTemplate } from '../../app-host/app-view';
import { t } from '../../language';
import { ArgumentsForm } from '../../parts/arguments-form';
import { SubmitButton } from '../../parts/form';
import { Empty, Loaded } from '../../parts/loaded';
import { Section, useUrlState } from '../../parts/page';
import { Hint } from '../../parts/text';
import { Notice } from '../../parts/tone';
import type { Retry } from '../activity/try-again';
import { notOffered } from './offered-tool';
import { Result, Ruling } from './test-result';
import { NoTools } from './tool-list';
import { useTrial } from './use-trial';

export function Tester({ nodeId }: { nodeId: string }): ReactNode {
  const [url, setUrl] = useUrlState();
  const { outcome, ruling, ...trial } = useTrial(nodeId, url.as === 'endpoint' ? 'endpoint' : 'service');
  const toolset = useToolset(nodeId);
  const hasRules =
    useBindings({ nodeId }).data?.items.some(({ rules }) => Object.keys(rules).length > 0) ||
    isHomeAssistant(toolset.data?.origins.map(({ originalName }) => ({ name: originalName })) ?? []);
  const [retry] = useState(useLocation().state as Retry | null);
  // Remember the first tool, so that the form stays when the list of tools changes.
  const [first, setFirst] = useState<string>();
  if (!first && toolset.data?.tools[0]) setFirst(toolset.data.tools[0].name);
  const name = url.tool ?? first;

  const tool = useTool(nodeId, name);

  const appOf = (called?: string): AppOrigin | undefined =>
    toolset.data?.origins.find((origin) => origin.name === called && origin.appUri && url.as !== 'endpoint');
  // Fetched while the form is filled in, so that the App is there with the result.
  useAppTemplate(appOf(name));

  const isRoutine = toolset.data?.origins.some((origin) => origin.name === name && origin.isRoutine);
  const check = (hasRules || isRoutine) && <SubmitButton name="check">{t('Check the rules')}</SubmitButton>;

  return (
    <Loaded query={toolset}>
      {({ tools, origins }) => {
        const names = [...tools, ...origins.filter(isBehindSearch)].map((each) => each.name);
        const retried = retry?.tool === name ? retry : undefined;
        if (names.length === 0)
          return (
            <Card>
              <NoTools />
            </Card>
          );
        return (
          <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
            <Card>
              {/* The old outcome goes at each try, also at one that an invalid field stops. */}
              <Stack onSubmitCapture={trial.clear}>
                <Select
                  label={t('Tool')}
                  searchable
                  data={names}
                  limit={100}
                  value={(tool !== undefined && name) || null}
                  error={tool === undefined && notOffered(name)}
                  onChange={(chosen) => {
                    trial.dropRuling();
                    setUrl({ tool: chosen });
                  }}
                />
                <Hint>{tool?.description}</Hint>
                <Switch
                  label={t('Show the reply as the endpoint gets it')}
                  checked={url.as === 'endpoint'}
                  onChange={({ target }) => setUrl({ as: target.checked ? 'endpoint' : null })}
                />
                {retried?.isIncomplete && (
                  <Notice tone="warn">
                    {t(
                      'The log does not hold all arguments of that call: some were masked, clipped or not stored. Enter those again.',
                    )}
                  </Notice>
                )}
                {tool && (
                  <ArgumentsForm
                    key={tool.name}
                    schema={tool.inputSchema}
                    initial={retried?.arguments}
                    submit={t('Run')}
                    actions={check}
                    onEdit={trial.dropRuling}
                    onSubmit={(args, button) => trial.submit(tool.name, args, button)}
                  />
                )}
              </Stack>
            </Card>
            <Section title={t('Result')}>
              {ruling && <Ruling ruling={ruling} />}
              {outcome && (
                <Result
                  {...outcome}
                  nodeId={nodeId}
                  app={appOf(outcome.tool)}
                  origin={outcome.isWhole ? origins.find((each) => each.name === outcome.tool) : undefined}
                  onGoOn={trial.goOn}
                />
              )}
              {!outcome && !ruling && (
                <Empty icon={FlaskConical} text={t('Run the tool to see its answer. It really runs.')} />
              )}
            </Section>
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}
