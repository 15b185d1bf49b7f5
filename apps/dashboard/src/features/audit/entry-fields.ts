// Says in words what an audit entry has set, where the API gives the names and values of a request's fields.
import { mapValues } from 'es-toolkit/object';
import { languages } from '../../../../../src/contracts/language';
import type { Schemas } from '../../api/client';
import { sayField } from '../../api/field-words';
import { t } from '../../language';
import { fullTime } from '../../parts/time';
import { roles } from '../../parts/roles';

type Field = Schemas['AuditEntry']['fields'][number];

/** A field that is not here has its words from `sayField`. */
const labels = (): Record<string, string> => ({
  action: t('Action'),
  address: t('Endpoint address'),
  addsTo: t('Requests'),
  afterSeconds: t('After how many seconds'),
  alertAfterSeconds: t('Seconds until an alert'),
  apiKey: t('API key'),
  asSpeaker: t('As the speaker hears it'),
  asWeb: t('Web API'),
  auditDays: t('Days to keep the audit log'),
  auditEntries: t('Maximum entries of the audit log'),
  baseUrl: t('Base URL'),
  catalogNodeId: t('The node whose values read its tools'),
  channelIds: t('Channels'),
  chatId: t('Chat id'),
  code: t('Sign-in'),
  cwd: t('Working folder'),
  deadlineMs: t('Seconds until a ticket'),
  defaults: t('Defaults for new bindings'),
  deviceId: t('Device id'),
  devices: t('Its choice of devices'),
  dialect: t('Kind of endpoint'),
  entityId: t('Entity'),
  env: t('Environment variables'),
  envFile: t('Environment variables'),
  error: t('Sign-in'),
  error_description: t('Sign-in'),
  everyday: t('Everyday'),
  expiresAt: t('It expires'),
  feeds: t('Feeds'),
  format: t('Format'),
  fromNodeId: t('Copy from'),
  isActive: t('Switched on'),
  isCommon: t('Let the speakers share their lists and notes'),
  isDefault: t('New nodes follow it, unless they name another'),
  isOpenToHomeNetwork: t('Open to the home network'),
  isReadOnly: t('Read-only'),
  isSeparate: t('Give each node its own, whatever its values'),
  isShared: t('Members may use it'),
  iss: t('Sign-in'),
  isSuspended: t('Suspended'),
  keyName: t("The key's name"),
  kind: t('Kind'),
  labels: t('What the key is called'),
  language: t('Language of the speaker'),
  listing: t('When the tools exceed the token budget'),
  literalNames: t('Values that only look like placeholders'),
  maxNodes: t('Maximum nodes'),
  maxReplyBytes: t('Largest reply, in bytes'),
  maxServices: t('Maximum services'),
  maxTokens: t('Token limit'),
  mayChat: t('It may use the chat provider'),
  membersMayChat: t('Members may use the chat provider'),
  model: t('Model name'),
  nodeId: t('Node'),
  nodeIds: t('Nodes'),
  offServiceIds: t('Which services are switched off'),
  overrides: t('Changes to single tools'),
  packageMirror: t('Download packages from'),
  ownerId: t('Owner'),
  passphrase: t('Passphrase'),
  perNode: t('Each node has a key of its own'),
  plainNames: t('Which values are secret'),
  playerId: t('Media player'),
  phrases: t('Phrases'),
  profileId: t('Profile'),
  publicUrl: t('Public address'),
  renamedTools: t('Renamed tools'),
  replacements: t('Values'),
  requests: t('Requests'),
  retentionCalls: t('Maximum calls to keep'),
  retentionDays: t('Days to keep calls'),
  reviewedTools: t('Which tools were looked at'),
  role: t('Role'),
  routines: t('Routines'),
  rules: t('Rules'),
  scope: t('Scope'),
  secret: t('Signing secret'),
  secretNames: t('Which values are secret'),
  secrets: t('Key'),
  service: t('Service'),
  serviceId: t('Service'),
  signIn: t('Sign-in'),
  source: t('Keep it in'),
  state: t('Sign-in'),
  storeBodies: t('Store arguments and results in the call log'),
  startsWithWindows: t('Start with Windows'),
  switches: t('Which services are switched off'),
  systemPrompt: t('System prompt'),
  temperature: t('Temperature'),
  timeoutMs: t('Timeout, in seconds'),
  title: t('Name'),
  tokenBudget: t('Token budget'),
  tool: t('Tool'),
  toolDescriptions: t('Changes to single tools'),
  tools: t('Tools'),
  toolsOff: t('Tools'),
  toolsOnly: t('Tools'),
  transport: t('Transport'),
  trustedCertificate: t('Trusted certificate'),
  values: t('Values'),
  variables: t('Variables'),
});

/** The words for each value of a field that is a choice. */
const choices = (): Record<string, Record<string, string>> => ({
  action: {
    bind: t('Bind'),
    'copy-bindings': t('Copy bindings'),
    delete: t('Delete'),
    disable: t('Disable'),
    enable: t('Enable'),
    'follow-profile': t('Follow the profile'),
    'set-profile': t('Set the profile'),
    unbind: t('Unbind'),
  },
  alertAfterSeconds: { null: t('it gets no alerts') },
  dialect: {
    null: t('Detect from the address'),
    cloud: t('Xiaozhi cloud or Go server'),
    relay: t('Self-hosted relay'),
    standard: t('Plain MCP, nothing adapted'),
  },
  expiresAt: { null: t('Never') },
  format: { json: 'JSON', feishu: t('Feishu'), dingtalk: t('DingTalk'), wecom: t('WeCom'), slack: 'Slack' },
  language: mapValues(languages, ({ name }) => name),
  listing: { fit: t('Put the rest behind a search'), all: t('List them all anyway') },
  role: mapValues(roles(), ({ label }) => label),
  scope: { context: t('Reads only what waits for the speaker') },
  source: { database: t('The database'), file: t('The config file') },
  tools: { null: t('All') },
  toolsOnly: { null: t('All') },
  transport: {
    auto: t('Detect'),
    everyday: t('Everyday'),
    http: 'Streamable HTTP',
    sse: 'SSE',
    web: t('Web API'),
  },
});

function sayValue({ name, value }: Field): string | undefined {
  // The number of a sign-in is only its place in a list that the log does not have.
  if (value === undefined || name === 'signIn') return undefined;
  const choice = choices()[name]?.[`${value}`];
  if (choice) return choice;
  if (value === null) return t('not set');
  if (typeof value === 'boolean') return value ? t('yes') : t('no');
  if (typeof value === 'number') return (name.endsWith('Ms') ? value / 1000 : value).toLocaleString(t.locale);
  return name === 'expiresAt' ? fullTime(value) : value;
}

/** A field that only an earlier release knew keeps its name. Fields that read alike are said once. */
export function sayFields(fields: Field[]): string[] {
  const known = labels();
  const said = fields.map((field) => {
    const [kind, name] = [known[field.name] ?? (sayField(field.name) || field.name), sayValue(field)];
    return name === undefined ? kind : t('{kind}: {name}', { kind, name });
  });
  return [...new Set(said)];
}
