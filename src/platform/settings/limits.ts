import { isContainer } from '../../contracts/json.js';
const MIB = 1024 * 1024;

/** Input past one of these gets a quick refusal that names it. docs/settings.md lists them. */
export const limits = {
  inputBytes: 8 * MIB,
  /** Of each text, and of each list or object, in a request whose schema names no other size. */
  textCharacters: 65_536,
  listItems: 10_000,
  bulkIds: 100_000,
  headers: 100,
  /** A program's arguments, and its variables. */
  programWords: 1000,
  commandCharacters: 8192,
  /** A binding's fixed arguments, and the parameters of one rule. */
  boundParameters: 200,
  /** The further rules under a rule's `also`. */
  furtherRules: 20,
  /** What a JSON value counts as, beside its text, wherever memory is estimated. */
  valueBytes: 48,
  /** The requests and frames that are being answered at one time, and likewise the arguments of running calls. */
  requestsBytes: 96 * MIB,
  /** The services, catalogs, bindings and values of one member, for each so many nodes that they may have. */
  memberBytes: { base: 16 * MIB, nodes: 1000 },
  /** The JSON values in one service's settings. */
  definitionValues: 50_000,
  /** What the rule for all tools may come to over a service's tools: in a tool list, and at all. */
  repeatedRuleBytes: { listed: MIB / 4, applied: 64 * MIB },
  replyBytes: 32 * MIB,
  /** Only the start of an error's body is read. */
  errorBytes: MIB / 4,
  /** The answer of a sign-in provider, a webhook or the registry. */
  shortReplyBytes: 2 * MIB,
  /** The large replies that are arriving at one time, from one service and from all. */
  arrivingBytes: { perService: 40 * MIB, total: 64 * MIB },
  catalogEntries: 2000,
  catalogBytes: 8 * MIB,
  /** A longer paste is read only as a config. */
  readmeCharacters: 200_000,
  importErrors: 1000,
  importLineLength: 65_536,
  nesting: 64,
  callsPerNode: 64,
  /** The variables of a node, and its credentials for one service. */
  nodeValues: 50,
  variableCharacters: 1000,
  allowedValues: 1000,
  /** The arguments of a call that waits for a person. */
  heldBytes: MIB / 4,
  /** For each node. */
  pendingApprovals: 5,
  pendingConfirmations: 200,
  /** A longer result is not made smaller, and nothing is selected from it. */
  shrunkCharacters: 4_000_000,
  /** A longer one is not cut between its items, or searched. */
  itemizedCharacters: 1_000_000,
  /** A short job in the sandbox may take this long, on a tool's answer or on a document or a pasted text. */
  answerMs: 1000,
  documentMs: 15_000,
  /** The memory of one of the sandbox's processes. */
  sandboxBytes: 384 * MIB,
  /** What one job gives back, and what one owner's waiting jobs of a kind were given. */
  resultCharacters: 24 * MIB,
  waitingCharacters: 24 * MIB,
  selectCharacters: 4000,
  chatRounds: 10,
  /** OpenAI's limit. */
  chatTools: 128,
  /** Of a search for tools or in a result. What follows is ignored. */
  queryCharacters: 500,
  /** The phrases by which the search finds a tool. */
  phrases: { perTool: 30, characters: 100, serviceCharacters: 1_000_000 },
  /** The open items of one notebook, and likewise its notes. */
  notebookEntries: 10_000,
  /** All lists and notes of one member. */
  memberNotebookBytes: 16 * MIB,
  itemCharacters: 200,
  noteCharacters: 1000,
  /** The items that one call gives or gets. */
  spokenItems: 50,
  expressionCharacters: 200,
  feeds: 20,
  /** The stories of all feeds. */
  cachedFeedCharacters: 8 * MIB,
  memberChannels: 10,
  nodeChannels: 20,
  messageCharacters: 1000,
  /** For each node, in an hour, and likewise for the messages of `send_message`. */
  announcements: 600,
  /** The messages that are kept of one node, and of one owner's alerts and approvals. */
  keptMessages: 1000,
  reminderCharacters: 500,
  reminders: { node: 1000, member: 10_000 },
  /** A member's reminders and calls for later that repeat every so many minutes or hours. */
  frequentReminders: 100,
  /** For each node. */
  laterCalls: 20,
  laterArgumentBytes: 16 * 1024,
  /** In one service. */
  routines: 200,
  /** The steps of one routine. */
  stepBytes: 64 * 1024,
  /** What a routine's reply holds of one step's result. */
  toldCharacters: 200_000,
  /** A service's question with its schema, and how often one call may ask. */
  questionCharacters: 65_536,
  questionsPerCall: 20,
  /** The sockets of one bridge, and those of one member's bridges on one replica. */
  bridgeSockets: { service: 32, member: 100 },
  /** `mcp_pipe.py` closes its socket at a larger frame. */
  bridgeFrameBytes: MIB,
  backupBytes: 256 * MIB,
  /** A running gateway has less memory to spare than the command. */
  uploadedBackupBytes: 32 * MIB,
  /** How long calls in flight may hold up a restart, a handover or a shutdown. */
  graceMs: 30_000,
} as const;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;

export function isTooDeep(value: unknown, levelsLeft: number = limits.nesting): boolean {
  if (!isContainer(value)) return false;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return levelsLeft === 0 || items.some((item) => isTooDeep(item, levelsLeft - 1));
}
