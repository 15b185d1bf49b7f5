import { Group, Stack, Switch } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isBarredBy, kindsByTool } from '../../../../../src/contracts/home-assistant';
import { ALL_TOOLS, needsTimeZone, ruleAt } from '../../../../../src/contracts/rules';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { explainWarning } from '../../api/explain';
import {
  type NodeOrProfile,
  type Origin,
  useBindings,
  useOrigins,
  useOwnerOf,
  useProfiles,
  useToolset,
} from '../../api/node-queries';
import { patchBinding } from '../../api/patch';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { SmallButton } from '../../parts/buttons';
import { DevicesEditor } from '../../parts/devices-editor';
import { openDialog } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { ManualLink } from '../../parts/manual-link';
import { Rows } from '../../parts/page';
import { PAGE_SIZE, Pager, usePaging } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { Hint, Subheading } from '../../parts/text';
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
  const paging = usePaging();
  const isForOtherDevices = (name: string): boolean => isBarredBy(choices.devices, homeTools.get(name));
  const matching = tools.filter(
    ({ name, description }) =>
      !isForOtherDevices(name) &&
      `${name} ${description ?? ''}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  const matchingNames = matching.map(({ name }) => name);
  // Rules use their owner's time zone, and a user can set only their own.
  const isOwn = useOwnerOf(nodeOrProfile)?.ownerId === useUser().id;
  const asksTimeZone =
    isOwn && settings?.timeZone === null && Object.values(choices.rules).some(needsTimeZone);

  const willOffer = ({ originalName: name, leftOut }: Origin): boolean =>
    binding.isActive &&
    isTicked(choices, name) &&
    leftOut !== 'app_only' &&
    leftOut !== 'off_in_config' &&
    leftOut !== 'lacks_step' &&
    !isForOtherDevices(name);
  const tokensOf = (isCounted: (origin: Origin) => boolean): number =>
    [...origins.values()].filter(isCounted).reduce((sum, { tokens }) => sum + tokens, 0);
  const change = tokensOf(willOffer) - tokensOf(({ leftOut }) => !leftOut);

  async function save(): Promise<void> {
    setWarnings([]);
    if (asksTimeZone) await api.PATCH('/api/settings', { body: { timeZone, expected: { timeZone: null } } });
    const saved: Schemas['Binding'] & { warnings?: Schemas['Warnings'] } = await patch((changes) => {
      // A change to the rules or the ticks also saves which tools the person has reviewed.
      const isReview = 'rules' in changes || 'tools' in changes;
      const body = isReview ? { ...changes, reviewedTools: choices.reviewed ?? names } : changes;
      return patchBinding(nodeOrProfile, binding.id, body);
    });
    if (saved.warnings) setWarnings(saved.warnings);
    else onDone();
  }

  return (
    <Form form={form} onSubmit={save} isUnsaved={isUnsaved} isSticky={warnings.length === 0}>
      {binding.nodeCount !== undefined && (
        <Notice tone="off">
          {t(
            "Saving reaches {count, plural, one {# node} other {# nodes}}. In a value or a limit, '{{var.room}}' stands for each node's own variable.",
            { count: binding.nodeCount },
          )}
        </Notice>
      )}
      <Hint>
        {t('Tick the tools to offer. A rule limits what one may do.')} <ManualLink manual="rules.md" />
      </Hint>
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
      {choices.tools !== null && matchingNames.some((name) => !isTicked(choices, name)) && (
        <SmallButton w="fit-content" onClick={() => onChange(withTicks(choices, matchingNames, true, names))}>
          {t('Tick all')}
        </SmallButton>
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
          heading={<Subheading flex={1}>{t('For every tool')}</Subheading>}
        />
        {paging.slice(matching).map((tool) => (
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
      <Pager {...paging} total={matching.length} />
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
            <SmallButton autoFocus onClick={onDone}>
              {t('Done')}
            </SmallButton>
          </Stack>
        </Notice>
      )}
    </Form>
  );
}
