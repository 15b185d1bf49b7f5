import { Button, Checkbox, Group, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { isBarredBy, kindsByTool } from '../../../../../../src/contracts/home-assistant';
import { ALL_TOOLS, ruleAt } from '../../../../../../src/contracts/rules';
import { api, byId, type Schemas, useQuery } from '../../../api/client';
import { explainFault } from '../../../api/explain';
import { bindingsOf, type NodeOrProfile, useBindings } from '../../../api/node-queries';
import { patchService } from '../../../api/patch';
import { t } from '../../../language';
import { SmallButton } from '../../../parts/buttons';
import { DevicesEditor } from '../../../parts/devices-editor';
import { Form } from '../../../parts/form';
import { Loaded } from '../../../parts/loaded';
import { Rows } from '../../../parts/page';
import { Pager, usePaging } from '../../../parts/pager';
import { Picker } from '../../../parts/picker';
import { RuleSentences } from '../../../parts/rule-sentences';
import { Caption } from '../../../parts/text';
import { Notice } from '../../../parts/tone';
import { kindOf } from '../kinds';
import { ServiceHealth } from '../service-health';
import type { TestedCatalog } from '../service-test';

export interface StepProps {
  nodeOrProfile?: NodeOrProfile;
  onBack: () => void;
  onDone: () => void;
}

interface Props extends StepProps, TestedCatalog {
  suggestsOnlyReading?: boolean;
  /** Set where this binding would make several nodes use one program. */
  sharesProgram?: boolean;
  /** Set where listing the tools has not reached the service. */
  isUncalled?: boolean;
  /** Set for a service that exists. */
  serviceId?: string;
  /** @returns the id of the service, once it exists */
  save: () => Promise<string>;
  /** In place of the result of a test, for a service that exists. */
  status?: ReactNode;
}

/** Binds a service. Choices that are not given come from the service's defaults. */
export async function bind(
  nodeOrProfile: NodeOrProfile | undefined,
  serviceId: string,
  choices?: Partial<Pick<Schemas['Binding'], 'tools' | 'devices' | 'reviewedTools'>>,
): Promise<void> {
  if (!nodeOrProfile) return;
  const { route, id } = bindingsOf(nodeOrProfile);
  await api.POST(route, { ...byId(id), body: { serviceId, ...choices } });
}

export function ToolsStep({
  tools: all,
  otherTools,
  defaults = {},
  serviceId,
  save,
  status,
  onBack,
  onDone,
  ...props
}: Props): ReactNode {
  const { tools: suggested = null, rules = {} } = defaults;
  const form = useForm({
    initialValues: { nodeId: null as string | null, selected: suggested, devices: defaults.devices ?? null },
  });
  const paging = usePaging();
  const { nodeId, selected, devices } = form.values;
  const nodeOrProfile = props.nodeOrProfile ?? (nodeId ? { nodeId } : undefined);
  const bindings = useBindings(nodeOrProfile ?? { nodeId: '' });
  const isBound = Boolean(bindings.data?.items.some((each) => each.serviceId === serviceId));
  const isChoosing = Boolean(nodeOrProfile) && !isBound;
  const homeTools = kindsByTool({ tools: all, otherTools });
  const tools = all.filter(({ name }) => !isChoosing || !isBarredBy(devices, homeTools.get(name)));
  const names = all.map(({ name }) => name);
  const ticked = new Set(selected ?? names);
  const ticksFirst = tools.toSorted(
    (a, b) => Number(suggested?.includes(b.name) ?? 0) - Number(suggested?.includes(a.name) ?? 0),
  );
  const tick = (name: string, isOn: boolean): void =>
    form.setFieldValue(
      'selected',
      names.filter((each) => (each === name ? isOn : ticked.has(each))),
    );

  async function submit(): Promise<void> {
    const id = await save();
    // If no tools are known yet, send no choices, so that the service's defaults apply to them later.
    if (isChoosing)
      await bind(nodeOrProfile, id, all.length ? { tools: selected, devices, reviewedTools: names } : {});
    onDone();
  }

  const back = (
    <Button variant="default" onClick={onBack}>
      {t('Back')}
    </Button>
  );
  return (
    <Form
      form={form}
      submit={isChoosing || !status ? t('Add') : t('Done')}
      onSubmit={submit}
      actions={back}
      isUnsaved={!serviceId || form.isDirty()}
      isSticky
    >
      {status ?? (
        <Notice tone={props.isUncalled ? 'off' : 'good'}>
          {props.isUncalled
            ? t(
                'It has {count, plural, one {# tool} other {# tools}}. Listing them does not contact the API.',
                { count: all.length },
              )
            : t('It answers, and has {count, plural, one {# tool} other {# tools}}.', { count: all.length })}
        </Notice>
      )}
      {props.problems.length > 0 && (
        <details>
          <summary>{t('Left out: {count}', { count: props.problems.length })}</summary>
          {props.problems.map((problem, index) => (
            <Text key={index} size="xs">
              {explainFault(problem)}
            </Text>
          ))}
        </details>
      )}
      {!props.nodeOrProfile && (
        <Picker
          route="/api/mcp-servers"
          label={t('Offer it to a node')}
          placeholder={t('Later')}
          clearable
          {...form.getInputProps('nodeId')}
        />
      )}
      {isChoosing && props.sharesProgram && (
        <Notice tone="warn">
          {t(
            "Its nodes share one program, and so whatever it remembers. To keep them apart, put '{{node.id}}' into the path of its file, under Edit.",
          )}
        </Notice>
      )}
      {isBound && <Text size="sm">{t('It is bound here already, and keeps its choice of tools.')}</Text>}
      {isChoosing && homeTools.size > 0 && (
        <DevicesEditor value={devices} onChange={(chosen) => form.setFieldValue('devices', chosen)} />
      )}
      {isChoosing && tools.length > 0 && (
        <Group justify="space-between" gap="xs">
          <Text size="sm" flex="1 1 14rem">
            {t.sentences(
              suggested &&
                (props.suggestsOnlyReading
                  ? t('Those that only read are ticked.')
                  : t('Those that suit a speaker are ticked.')),
              t('Tools and rules can be changed later, under "Choose the tools".'),
            )}
          </Text>
          <SmallButton
            onClick={() => form.setFieldValue('selected', ticked.size === names.length ? [] : names)}
          >
            {ticked.size === names.length ? t('Untick all') : t('Tick all')}
          </SmallButton>
        </Group>
      )}
      {isChoosing && <RuleSentences rule={{ ...ruleAt(rules, ALL_TOOLS), tool: ALL_TOOLS }} />}
      {tools.length > 0 && (
        <Rows>
          {paging.slice(ticksFirst).map(({ name, description }) => (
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
              <Caption lineClamp={2}>{description}</Caption>
              {isChoosing && <RuleSentences rule={ruleAt(rules, name)} size="xs" />}
            </div>
          ))}
        </Rows>
      )}
      <Pager {...paging} total={tools.length} />
    </Form>
  );
}

export function OwnServiceStep({ serviceId, ...props }: StepProps & { serviceId: string }): ReactNode {
  const query = useQuery('get', '/api/mcp-services/{id}', byId(serviceId));
  const [isAgreed, setAgreed] = useState(false);
  const isAsked =
    query.data?.isEditable && (query.data.nodeCount > 0 || Boolean(props.nodeOrProfile?.profileId));
  const question = query.data && isAsked ? kindOf(query.data).questionOf?.(query.data) : undefined;
  return (
    <Loaded query={query}>
      {(service) => (
        <ToolsStep
          // The choices start anew when its tools arrive.
          key={Math.sign(service.tools.length)}
          {...props}
          serviceId={serviceId}
          tools={service.tools}
          otherTools={service.otherTools}
          defaults={service.defaults}
          problems={service.problems}
          sharesProgram={
            service.sharesProgram && (service.nodeCount > 0 || Boolean(props.nodeOrProfile?.profileId))
          }
          suggestsOnlyReading={kindOf(service).suggestsOnlyReading?.(service)}
          status={
            <div>
              <Text fw={600}>{service.name}</Text>
              <ServiceHealth service={service} hasActions={false} />
              {question && (
                <Checkbox
                  mt="md"
                  label={question.label}
                  description={question.description}
                  checked={isAgreed}
                  onChange={({ target }) => setAgreed(target.checked)}
                />
              )}
            </div>
          }
          save={async () => {
            // Built-in services start disabled, so choosing one enables it.
            if (service.source === 'system') await api.POST('/api/mcp-services/{id}/enable', byId(serviceId));
            if (question && isAgreed) await patchService(serviceId, question.edit);
            return serviceId;
          }}
        />
      )}
    </Loaded>
  );
}
