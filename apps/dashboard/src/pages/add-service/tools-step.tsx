import { Button, Checkbox, Group, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { isHomeAssistant, lightsAndFansOnly, onlyReads } from '../../../../../src/contracts/rule-presets';
import { ALL_TOOLS, ruleAt, type Rules } from '../../../../../src/contracts/rules';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { bindingsOf, type Holder, useAllBindings } from '../../api/node-queries';
import { count, t } from '../../language';
import { Form } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { pageOf, Pager } from '../../parts/pager';
import { Picker } from '../../parts/picker';
import { RuleSentences } from '../../parts/rule-sentences';
import { Notice } from '../../parts/tone';
import { ServiceHealth } from '../service/service-health';
import type { TestedCatalog } from '../service/service-test';

export interface StepProps {
  holder?: Holder;
  onBack: () => void;
  onDone: () => void;
}

interface Props extends StepProps, TestedCatalog {
  isOpenApi: boolean;
  /** Set where this binding would make several nodes use one program. */
  sharesProgram?: boolean;
  /** Set where listing the tools has not reached the service. */
  isUncalled?: boolean;
  /** Set for a service that exists. */
  serviceId?: string;
  template?: Schemas['Template'];
  /** @returns the id of the service, once it exists */
  save: () => Promise<string>;
  /** In place of the result of a test, for a service that exists. */
  status?: ReactNode;
}

interface Preset {
  /** Null for all, also those added later. */
  tools: string[] | null;
  rules: Rules;
}

export async function bind(
  holder: Holder | undefined,
  serviceId: string,
  choices?: Preset & { reviewedTools: string[] },
): Promise<void> {
  if (!holder) return;
  const { route, id } = bindingsOf(holder);
  await api.POST(route, { ...byId(id), body: { serviceId, ...choices } });
}

const readingOnly = (tools: Schemas['Tool'][]): Preset => ({
  tools: tools.filter(onlyReads).map(({ name }) => name),
  rules: {},
});

/** A service that was pasted, or added earlier, is known by its tools, and gets its template's choices too. */
function presetFor(
  tools: Schemas['Tool'][],
  templates: Schemas['Template'][],
  chosen?: Schemas['Template'],
): Preset {
  if (isHomeAssistant(tools)) return lightsAndFansOnly(tools, {});
  const has = (name: string): boolean => name === ALL_TOOLS || tools.some((tool) => tool.name === name);
  const template = chosen?.tools ? chosen : templates.find((each) => each.tools?.every(has));
  return {
    tools: template?.tools?.filter(has) ?? null,
    rules: Object.fromEntries(Object.entries(template?.rules ?? {}).filter(([name]) => has(name))),
  };
}

export function ToolsStep(props: Props): ReactNode {
  const templates = useQuery('get', '/api/discover');
  return (
    <Loaded query={templates}>
      {({ items }) => (
        <ToolsForm
          {...props}
          preset={props.isOpenApi ? readingOnly(props.tools) : presetFor(props.tools, items, props.template)}
        />
      )}
    </Loaded>
  );
}

function ToolsForm({
  tools,
  preset,
  serviceId,
  save,
  status,
  onBack,
  onDone,
  ...props
}: Props & { preset: Preset }): ReactNode {
  const form = useForm({ initialValues: { nodeId: null as string | null, selected: preset.tools } });
  const [page, setPage] = useState(1);
  const { nodeId, selected } = form.values;
  const holder = props.holder ?? (nodeId ? { nodeId } : undefined);
  const bindings = useAllBindings(holder ?? { nodeId: '' });
  const isBound = Boolean(bindings.data?.items.some((each) => each.serviceId === serviceId));
  const isChoosing = Boolean(holder) && !isBound;
  const names = tools.map(({ name }) => name);
  const ticked = new Set(selected ?? names);
  const ticksFirst = tools.toSorted(
    (a, b) => Number(preset.tools?.includes(b.name) ?? 0) - Number(preset.tools?.includes(a.name) ?? 0),
  );
  const tick = (name: string, isOn: boolean): void =>
    form.setFieldValue(
      'selected',
      names.filter((each) => (each === name ? isOn : ticked.has(each))),
    );

  async function submit(): Promise<void> {
    const id = await save();
    // Rules are checked against the stored tools.
    if (isChoosing && !status && Object.keys(preset.rules).length)
      await api.POST('/api/mcp-services/{id}/sync', byId(id));
    if (isChoosing) await bind(holder, id, { tools: selected, rules: preset.rules, reviewedTools: names });
    onDone();
  }

  const back = (
    <Button variant="default" onClick={onBack}>
      {t('Back', '上一步')}
    </Button>
  );
  return (
    <Form
      form={form}
      submit={isChoosing || !status ? t('Add', '添加') : t('Done', '完成')}
      onSubmit={submit}
      actions={back}
      isSticky
    >
      {status ?? (
        <Notice tone={props.isUncalled ? 'off' : 'good'}>
          {props.isUncalled
            ? t(
                `It has ${count(tools.length, 'tool')}. Listing them does not contact the API.`,
                `共 ${tools.length} 个工具。列出工具并不会访问这个接口。`,
              )
            : t(
                `It answers, and has ${count(tools.length, 'tool')}.`,
                `连接正常，共 ${tools.length} 个工具。`,
              )}
        </Notice>
      )}
      {props.problems.length > 0 && (
        <details>
          <summary>
            {t(`Left out: ${props.problems.length}`, `无法使用：${props.problems.length} 个`)}
          </summary>
          {props.problems.map((problem, index) => (
            <Text key={index} size="xs">
              {explainFault(problem)}
            </Text>
          ))}
        </details>
      )}
      {!props.holder && (
        <Picker
          route="/api/mcp-servers"
          label={t('Offer it to a node', '提供给节点')}
          placeholder={t('Later', '以后再说')}
          clearable
          {...form.getInputProps('nodeId')}
        />
      )}
      {isChoosing && props.sharesProgram && (
        <Notice tone="warn">
          {t(
            'Its nodes share one program, and so whatever it remembers. To keep them apart, put {{node.id}} into the path of its file, under Edit.',
            '使用它的节点共用一个程序，因此也共享它记住的内容。如需分开，请在“编辑”里把 {{node.id}} 放进它的文件路径。',
          )}
        </Notice>
      )}
      {isBound && (
        <Text size="sm">
          {t(
            'It is bound here already, and keeps its choice of tools.',
            '这里已经绑定了它，所选的工具保持不变。',
          )}
        </Text>
      )}
      {isChoosing && tools.length > 0 && (
        <Group justify="space-between" gap="xs">
          <Text size="sm" flex="1 1 14rem">
            {preset.tools &&
              (props.isOpenApi
                ? t('Those that only read are ticked. ', '已勾选只读取数据的工具。')
                : t('Those that suit a speaker are ticked. ', '已勾选适合音箱的工具。'))}
            {t(
              'Tools and rules can be changed later, under "Choose the tools".',
              '以后可以在“选择工具”里修改工具和规则。',
            )}
          </Text>
          <Button
            size="xs"
            variant="default"
            onClick={() => form.setFieldValue('selected', ticked.size === names.length ? [] : null)}
          >
            {ticked.size === names.length ? t('Untick all', '全不选') : t('Tick all', '全选')}
          </Button>
        </Group>
      )}
      {isChoosing && <RuleSentences rule={ruleAt(preset.rules, ALL_TOOLS)} />}
      {tools.length > 0 && (
        <Rows>
          {pageOf(ticksFirst, page).map(({ name, description }) => (
            <div key={name}>
              {isChoosing ? (
                <Checkbox
                  label={name}
                  ff="monospace"
                  checked={ticked.has(name)}
                  onChange={({ target }) => tick(name, target.checked)}
                />
              ) : (
                <Text size="sm" ff="monospace">
                  {name}
                </Text>
              )}
              <Text size="xs" c="dimmed" lineClamp={2}>
                {description}
              </Text>
              {isChoosing && <RuleSentences rule={ruleAt(preset.rules, name)} size="xs" />}
            </div>
          ))}
        </Rows>
      )}
      <Pager page={page} total={tools.length} onChange={setPage} />
    </Form>
  );
}

export function OwnServiceStep({ serviceId, ...props }: StepProps & { serviceId: string }): ReactNode {
  const query = useQuery('get', '/api/mcp-services/{id}', byId(serviceId));
  return (
    <Loaded query={query}>
      {(service) => (
        <ToolsStep
          // The choices start anew when its tools arrive.
          key={Math.sign(service.tools.length)}
          {...props}
          serviceId={serviceId}
          tools={service.tools}
          problems={service.problems}
          sharesProgram={service.sharesProgram && (service.nodeCount > 0 || Boolean(props.holder?.profileId))}
          isOpenApi={Boolean(service.openapi)}
          status={
            <div>
              <Text fw={600}>{service.name}</Text>
              <ServiceHealth service={service} />
            </div>
          }
          save={async () => {
            // A built-in service is off only because nobody has wanted it yet.
            if (service.source === 'system') await api.POST('/api/mcp-services/{id}/enable', byId(serviceId));
            return serviceId;
          }}
        />
      )}
    </Loaded>
  );
}
