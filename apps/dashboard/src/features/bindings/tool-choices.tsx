import { Button, Group, Stack, Switch, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isBarredBy, kindsByTool } from '../../../../../src/contracts/home-assistant';
import { ALL_TOOLS, needsTimeZone, ruleAt } from '../../../../../src/contracts/rules';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { explainWarning } from '../../api/explain';
import {
  bindingsOf,
  type NodeOrProfile,
  useBindings,
  useOrigins,
  useOwnerOf,
  useProfiles,
  useToolset,
} from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { DevicesEditor } from '../../parts/devices-editor';
import { openDialog } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { ManualLink } from '../../parts/manual-link';
import { Rows } from '../../parts/page';
import { PAGE_SIZE, pageOf, Pager } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { BROWSER_TIME_ZONE, TimeZoneSelect } from '../../parts/time-zone-select';
import { Notice } from '../../parts/tone';
import { TokenMeter } from '../tools/token-meter';
import { CatalogChanges } from './catalog-changes';
import {
  bodyOf,
  type Choices,
  choicesOf,
  hasRestrictions,
  isTicked,
  missingValueIn,
  withTicks,
} from './choices';
import { FixedArguments } from './fixed-arguments';
import { OnlyReading } from './only-reading';
import { RuleRow } from './rule-row';
import { ToolRow } from './tool-row';
import { IsShared } from './variable-warning';

interface Props {
  nodeOrProfile: NodeOrProfile;
  binding: Schemas['Binding'];
  onDone: () => void;
}

export const choosingTitle = ({ service: { name } }: Schemas['Binding']): string =>
  t('Choose the tools of {name}', { name });

export const chooseTools = (nodeOrProfile: NodeOrProfile, binding: Schemas['Binding']): void =>
  openDialog(
    choosingTitle(binding),
    (close) => <ToolChoices nodeOrProfile={nodeOrProfile} binding={binding} onDone={close} />,
    'xl',
  );

function ToolChoices({ nodeOrProfile, binding, onDone }: Props): ReactNode {
  const service = useQuery('get', '/api/mcp-services/{id}', byId(binding.serviceId));
  const current = useBindings(nodeOrProfile).data?.items.find(({ id }) => id === binding.id) ?? binding;
  const isShared = useProfiles().some((each) => each.id === nodeOrProfile.profileId && each.isShared);
  return (
    <IsShared value={isShared}>
      <Loaded query={service}>
        {(catalog) => <ChoicesForm {...{ nodeOrProfile, catalog, onDone }} binding={current} />}
      </Loaded>
    </IsShared>
  );
}

function ChoicesForm({
  nodeOrProfile,
  binding,
  catalog,
  onDone,
}: Props & { catalog: Schemas['ServiceDetail'] }): ReactNode {
  const { tools } = catalog;
  const homeTools = kindsByTool(catalog);
  const { nodeId = '' } = nodeOrProfile;
  const origins = new Map(useOrigins(nodeId, binding).map((origin) => [origin.originalName, origin]));
  const descriptions = new Map(
    useToolset(nodeId).data?.tools.map(({ name, description }) => [name, description]),
  );
  const settings = useQuery('get', '/api/settings').data;
  const [timeZone, setTimeZone] = useState(BROWSER_TIME_ZONE);
  const [warnings, setWarnings] = useState<Schemas['Warnings']>([]);
  const { form, patch, isUnsaved } = useEditForm({
    stored: binding,
    toValues: choicesOf,
    toBody: bodyOf,
    linked: ['tools', 'rules', 'reviewedTools'],
    validate: { fixed: { name: required }, rules: (rules) => missingValueIn(rules, binding.rules) },
  });
  const choices = form.values;
  const onChange = (changes: Partial<Choices>): void => form.setValues(changes);
  const names = tools.map(({ name }) => name);
  const [filter, setFilter] = useState('');
  const [page, setPage] = useState(1);
  const isForOtherDevices = (name: string): boolean => isBarredBy(choices.devices, homeTools.get(name));
  const matching = tools.filter(
    ({ name, description }) =>
      !isForOtherDevices(name) &&
      `${name} ${description ?? ''}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  // Rules keep the hours of their owner, and the settings here are the user's own.
  const isOwn = useOwnerOf(nodeOrProfile)?.ownerId === useUser().id;
  const asksTimeZone =
    isOwn && settings?.timeZone === null && Object.values(choices.rules).some(needsTimeZone);

  const isBarred = (reason?: string): boolean => reason === 'app_only' || reason === 'off_in_config';
  const change = [...origins.values()].reduce(
    (sum, { originalName, tokens, leftOut }) =>
      sum +
      tokens *
        (Number(
          binding.isActive &&
            isTicked(choices, originalName) &&
            !isBarred(leftOut) &&
            !isForOtherDevices(originalName),
        ) -
          Number(!leftOut)),
    0,
  );

  async function save(): Promise<void> {
    setWarnings([]);
    if (asksTimeZone) await api.PATCH('/api/settings', { body: { timeZone, expected: { timeZone: null } } });
    const { route, id } = bindingsOf(nodeOrProfile);
    const params = { path: { id, bindingId: binding.id } };
    const saved: Schemas['Binding'] & { warnings?: Schemas['Warnings'] } = await patch((changes) => {
      // What is ticked on screen is what was looked at, whatever else the edit names.
      const isReview = 'rules' in changes || 'tools' in changes;
      const body = isReview ? { ...changes, reviewedTools: choices.reviewed ?? names } : changes;
      return dataOf(api.PATCH(`${route}/{bindingId}`, { params, body }));
    });
    if (saved.warnings) setWarnings(saved.warnings);
    else onDone();
  }

  return (
    <Form
      form={form}
      submit={t('Save')}
      onSubmit={save}
      isUnsaved={isUnsaved}
      isSticky={warnings.length === 0}
    >
      {binding.nodeCount !== undefined && (
        <Notice tone="off">
          {t(
            "Saving reaches {count, plural, one {# node} other {# nodes}}. In a value or a limit, '{{var.room}}' stands for each node's own variable.",
            { count: binding.nodeCount },
          )}
        </Notice>
      )}
      <Text size="sm" c="dimmed">
        {t('Tick the tools to offer. A rule limits what one may do.')} <ManualLink manual="rules.md" />
      </Text>
      {nodeId && binding.source === 'customised' && (
        <Notice tone="off">
          {t(
            "These are the profile's choices and this node's together. Only what you change here is stored for it.",
          )}
        </Notice>
      )}
      <CatalogChanges names={names} choices={choices} onChange={onChange} />
      {nodeId && <TokenMeter nodeId={nodeId} change={change} />}
      {homeTools.size > 0 ? (
        <DevicesEditor value={choices.devices} onChange={(devices) => onChange({ devices })} />
      ) : (
        <OnlyReading tools={tools} choices={choices} onChange={onChange} />
      )}
      <Switch
        label={
          hasRestrictions(choices)
            ? t('All tools. With rules, one that is added later waits until you have looked')
            : t('All tools, also those added later')
        }
        checked={choices.tools === null}
        onChange={({ target }) => form.setFieldValue('tools', target.checked ? null : [])}
      />
      {choices.tools !== null && matching.some(({ name }) => !isTicked(choices, name)) && (
        <Button
          size="xs"
          variant="default"
          w="fit-content"
          onClick={() =>
            onChange(
              withTicks(
                choices,
                matching.map(({ name }) => name),
                true,
                names,
              ),
            )
          }
        >
          {t('Tick all')}
        </Button>
      )}
      {tools.length > PAGE_SIZE && (
        <Group>
          <SearchField value={filter} onSearch={setFilter} />
        </Group>
      )}
      <Rows>
        <RuleRow
          name={ALL_TOOLS}
          tools={tools}
          rule={ruleAt(choices.rules, ALL_TOOLS)}
          onChange={(rule) => onChange({ rules: { ...choices.rules, [ALL_TOOLS]: rule } })}
          heading={
            <Text size="sm" fw={600} flex={1}>
              {t('For every tool')}
            </Text>
          }
        />
        {pageOf(matching, page).map((tool) => (
          <ToolRow
            key={tool.name}
            tool={tool}
            origin={origins.get(tool.name)}
            description={descriptions.get(origins.get(tool.name)?.name ?? '')}
            kinds={homeTools.get(tool.name)}
            choices={choices}
            onTick={(isOn) => onChange(withTicks(choices, [tool.name], isOn, names))}
            onChange={onChange}
          />
        ))}
      </Rows>
      <Pager page={page} total={matching.length} onChange={setPage} />
      <FixedArguments form={form} tools={tools} />
      {asksTimeZone && (
        <TimeZoneSelect value={timeZone} onChange={(chosen) => setTimeZone(chosen ?? timeZone)} />
      )}
      {warnings.length > 0 && !isUnsaved && (
        <Notice tone="warn" title={t('Saved, but please note')}>
          <Stack gap="xs" align="flex-start">
            {warnings.map((warning, index) => (
              <div key={index}>{explainWarning(warning)}</div>
            ))}
            <Button size="xs" variant="default" autoFocus onClick={onDone}>
              {t('Done')}
            </Button>
          </Stack>
        </Notice>
      )}
    </Form>
  );
}
