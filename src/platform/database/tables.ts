// The one description of each table, which backups, restores and repairs all follow.
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import type { JsonObject } from '../../contracts/json.js';
import type { Sealer } from '../secrets/sealer.js';
import { KEY_CHECK, keyCheckOf } from './secret-key.js';

export type Rows = Record<string, JsonObject[]>;

export interface Table {
  name: string;
  /** The migration that created it. An older backup has none of its rows. */
  since: string;
  /** Which rows are configuration, where not all are. */
  where?: string;
  /** Which rows a restore deletes. By default, those of `where`. */
  replaces?: string;
  /** Columns that are only observed, and so left out. */
  observed?: string[];
  /** For rows that a gateway has before anyone has set it up. Any other row makes a restore ask for `--force`. */
  isAutomatic?: (row: JsonObject) => boolean;
  /** Set for what speakers change all day, and which is no setting. */
  isContent?: boolean;
  sealed?: string[];
  /** Columns that hold a keyed hash, each with the sealed column whose text it is of. */
  hashed?: Record<string, string>;
  /** For a table in which it depends on the row what is sealed. */
  reseal?(row: JsonObject, from: Sealer, to: Sealer): JsonObject;
  /**
   * Set where a restore updates rows by `id` and does not replace them, so that the history which refers to them stays.
   * `freeUnique` is the SQL assignment that runs first, since two rows may have swapped a unique value.
   */
  updatesInPlace?: { freeUnique: string };
  /**
   * By migration: what it does to existing rows, for those of an older backup. A new column that takes its default
   * needs none. `before` has every table as it was before that migration.
   */
  upgrades?: Record<string, (rows: JsonObject[], before: Rows) => JsonObject[]>;
}

const isSealedProperty = (key: unknown): boolean => key === 'preferences' || key === 'variables';

/**
 * Parents first. A table of history has only its name here: no backup holds it, and a repair may give up its damaged rows.
 * Null is for any other table.
 */
const BY_MODEL: Record<string, Table | string | null> = {
  User: {
    name: 'users',
    since: '0007_users',
    isAutomatic: ({ id, passwordHash }) => id === FIRST_ADMIN_ID && !passwordHash,
    updatesInPlace: { freeUnique: `"foldedName" = id, "oidcSubject" = NULL` },
    upgrades: {
      '0007_users': (_, { properties = [] }) => [
        {
          id: FIRST_ADMIN_ID,
          name: 'admin',
          foldedName: 'admin',
          role: 'admin',
          passwordHash: properties.find(({ key }) => key === 'password')?.value ?? null,
        },
      ],
    },
  },
  Profile: { name: 'profiles', since: '0005_profiles' },
  Node: {
    name: 'nodes',
    since: '0001_initial',
    sealed: ['address'],
    hashed: { addressHash: 'address' },
    updatesInPlace: { freeUnique: `name = id, "addressHash" = NULL` },
    upgrades: {
      '0004_listing': (rows) => rows.map((row) => ({ ...row, listing: 'all' })),
      '0024_kept_spellings': (rows) => rows.map((row) => ({ ...row, keptSpellings: null })),
    },
  },
  Service: {
    name: 'services',
    since: '0001_initial',
    observed: ['health', 'syncedAt'],
    isAutomatic: ({ source }) => source === 'system',
    sealed: ['definition', 'grant'],
  },
  Binding: {
    name: 'bindings',
    since: '0001_initial',
    upgrades: { '0012_safe_bindings': (rows) => rows.map((row) => ({ ...row, needsUpgrade: true })) },
  },
  Credential: {
    name: 'credentials',
    since: '0005_profiles',
    observed: ['failure'],
    sealed: ['values', 'grant'],
  },
  DeclaredAddress: {
    name: 'declared_addresses',
    since: '0001_initial',
    isAutomatic: () => true,
    sealed: ['address'],
    hashed: { addressHash: 'address' },
  },
  ListItem: { name: 'list_items', since: '0017_lists_and_notes', isContent: true },
  Note: { name: 'notes', since: '0017_lists_and_notes', isContent: true },
  Channel: {
    name: 'channels',
    since: '0018_messages',
    observed: ['senderId', 'triedAt', 'pausedUntil', 'wakeAfterId', 'failures', 'undelivered'],
    sealed: ['settings'],
    updatesInPlace: { freeUnique: 'name = id' },
  },
  Reminder: {
    name: 'reminders',
    since: '0018_messages',
    where: `kind <> 'watchdog'`,
    isContent: true,
    sealed: ['call'],
  },
  // A restore ends every login and invitation.
  Token: {
    name: 'tokens',
    since: '0001_initial',
    where: `kind = 'key'`,
    replaces: 'true',
    upgrades: {
      '0007_users': (rows) => rows.map((row) => ({ ...row, userId: FIRST_ADMIN_ID })),
      '0011_chat_keys': (rows) => rows.map((row) => ({ ...row, mayChat: true })),
    },
  },
  Property: {
    name: 'properties',
    since: '0001_initial',
    where: `key NOT IN ('alerted', 'backup', 'restore-report', 'snapshot')`,
    isAutomatic: ({ key }) => !isSealedProperty(key),
    upgrades: { '0007_users': (rows) => rows.filter(({ key }) => key !== 'password') },
    reseal(row, from, to) {
      if (row.key === KEY_CHECK) return { ...row, value: keyCheckOf(to) };
      return isSealedProperty(row.key) ? { ...row, value: to.seal(from.open(row.value as string)) } : row;
    },
  },
  Approval: 'approvals',
  AuditEntry: 'audit_entries',
  AuditRuleChange: 'audit_rule_changes',
  AuditSubject: 'audit_subjects',
  Call: 'calls',
  CallBlock: 'call_blocks',
  CallHour: 'call_hours',
  Confirmation: 'confirmations',
  Connection: 'connections',
  Conversation: 'conversations',
  CountedCall: 'counted_calls',
  Delivery: 'deliveries',
  LoginAttempt: 'login_attempts',
  Message: 'messages',
  NodeHour: 'node_hours',
  NodeStatus: 'node_statuses',
  Replica: 'replicas',
  RunningCall: 'running_calls',
  Shard: null,
};

export const TABLES = Object.values(BY_MODEL).filter((table) => table !== null && typeof table === 'object');

export const CONTENT_TABLES = TABLES.filter(({ isContent }) => isContent).map(({ name }) => name);

export const HISTORY_TABLES = Object.values(BY_MODEL).filter((table) => typeof table === 'string');

/** The tables that a database had after this migration. */
export const tablesAt = (migration: string): Table[] => TABLES.filter(({ since }) => since <= migration);
