import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { clamp } from 'es-toolkit/math';
import { LRUCache } from 'lru-cache';
import pTimeout from 'p-timeout';
import type { Translate } from '../../contracts/language.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { withPriority } from '../../platform/database/priority-pool.js';
import { sql } from '../../platform/database/sql.js';
import { clip, withoutTags } from '../../platform/text.js';
import { messageFrom, messageIdOf, MessageStore, type NewMessage } from '../state/message-store.js';
import { PreferenceStore } from '../state/preference-store.js';
import type { NodeRecord } from '../state/records.js';
import { type Call, isGone, type Reply } from './call.js';
import { isCommand } from './replies.js';
import { fittingStart, jsonBytes } from './text-size.js';

/** A context or a reply has at most this many lines, the newest ones. */
const MAX_LINES = 20;
/** A reply goes without its lines rather than wait longer for the database, which may first have to open. */
const READ_MS = { awake: 500, waking: 8000 };
/** A line stays hidden this long at most, while a channel has not had its first chance. */
const FIRST_ATTEMPT_MS = 10_000;
/** A reply that is cut anyway leaves this share of its room to the lines. */
const SHARE = 1 / 3;
const OUTCOME_CHARACTERS = 300;

interface Line {
  id: string;
  text: string;
}

/** What no channel has delivered, and waits to be told to a node's speaker. */
@Injectable()
export class WaitingLines implements OnModuleInit, OnApplicationShutdown {
  /** The nodes that may have lines. Any other node's calls do not ask the database. */
  private readonly nodeIds = new Set<string>();
  private readonly unposted = new Map<string, NewMessage>();
  private readonly unsavedIds = new Set<string>();
  /** These outlast their saving, since a query that began before it still finds them waiting. */
  private readonly toldIds = new LRUCache<string, true>({ max: 10_000 });
  private readonly saving = new Batcher('what speakers were told', 50, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly store: MessageStore,
    private readonly preferences: PreferenceStore,
    announcer: Announcer,
  ) {
    announcer.on((changes) => (changes ? changes.lines?.forEach((id) => this.nodeIds.add(id)) : this.load()));
    database.sleep.lastChores.push(() => this.forgetDelivered());
  }

  onModuleInit(): Promise<void> {
    return this.load();
  }

  onApplicationShutdown(): Promise<boolean> {
    return this.flush();
  }

  flush(): Promise<boolean> {
    return this.saving.flush();
  }

  /** Whether this caller is a speaker that may have lines. Trying a tool, or calling it by another front, takes none. */
  mayWaitFor({ caller, node }: Call): boolean {
    return caller.front === 'endpoint' && this.nodeIds.has(node.id);
  }

  /** The room that a reply which has to be cut leaves free. */
  reservedBytes(call: Call): number {
    return this.mayWaitFor(call) ? Math.floor((call.caller.limits?.textBytes ?? 0) * SHARE) : 0;
  }

  async contextOf(node: NodeRecord): Promise<string[]> {
    const { t } = this.preferences.ofNode(node);
    if (!this.nodeIds.has(node.id) && !this.database.sleep.isAwake) return [];
    const lines = (await this.read(node)).filter(({ id }) => !this.isTold(id));
    // The Python server acts on tags in its prompt: `<memory>` would delete all that follows it.
    return lines.map(({ text }) =>
      t('Tell the user, if you have not yet: {text}', { text: withoutTags(text) }),
    );
  }

  /** Puts the lines that fit before a reply's text, and so before any ticket. The others go on waiting. */
  async addTo(call: Call, reply: Reply, startedAt: number, t: Translate): Promise<Reply> {
    const { content, isError, structuredContent } = reply.result;
    const [first, ...rest] = content ?? [];
    // An endpoint may throw away the text of a failure, act on a command, or read only the structure or the audio.
    const isPlain =
      !isError && !structuredContent && !reply.rpcError && rest.every(({ type }) => type === 'text');
    if (!isPlain || first?.type !== 'text' || isCommand(first.text)) return reply;
    const leftMs = startedAt + (call.caller.limits?.deadlineMs ?? Infinity) - performance.now();
    const milliseconds = this.database.sleep.isAwake
      ? READ_MS.awake
      : clamp(leftMs, READ_MS.awake, READ_MS.waking);
    const waiting = await pTimeout(this.read(call.node), { milliseconds }).catch(() => []);
    if (isGone(call)) return reply;

    const write = (lines: string[]): string =>
      `${t('Tell the user this first:')}\n${lines.map((line) => `- ${line}\n`).join('')}\n${first.text}`;
    const room = call.caller.limits?.textBytes ?? Infinity;
    const lines: string[] = [];
    for (const { id, text } of waiting.filter((line) => !this.isTold(line.id))) {
      const left = room - jsonBytes(write([...lines, '…']));
      const bytes = jsonBytes(text);
      // A line that hardly any reply of this node could hold is shortened, or it would wait for ever.
      if (bytes > left && (bytes < room / 2 || left < room / 4)) continue;
      const line = bytes > left ? `${fittingStart(text, left)}…` : text;
      lines.push(line);
      this.markTold(id);
    }
    if (lines.length === 0) return reply;
    return {
      ...reply,
      result: { ...reply.result, content: [{ ...first, text: write(lines) }, ...rest] },
      adaptations: [...reply.adaptations, 'lines'],
    };
  }

  /** Gives the line that tells how a call has ended, which its speaker knows by a ticket. */
  outcomeOf(node: NodeRecord, ticket: string, tool: string, result: string): NewMessage {
    const { t } = this.preferences.ofNode(node);
    const text = t('The earlier call of {tool} has ended ({time}). {result}', {
      tool,
      time: this.preferences.sayTimeTo(node, Date.now()),
      result: clip(result, OUTCOME_CHARACTERS),
    });
    return {
      ...messageFrom(node),
      id: messageIdOf(node.id, ticket),
      kind: 'outcome',
      channelIds: [],
      text,
      line: text,
    };
  }

  /** Stores a line shortly. If the speaker fetches the outcome first, it is never stored. */
  addSoon(message: NewMessage): void {
    if (this.isTold(message.id)) return;
    this.unposted.set(message.id, message);
    this.saving.schedule();
  }

  /** Call this when a caller gets the outcome under a ticket itself. */
  withdraw({ node, caller }: Call, ticket: string): void {
    if (caller.front === 'endpoint') this.markTold(messageIdOf(node.id, ticket));
  }

  private isTold(id: string): boolean {
    return this.toldIds.has(id) || this.unsavedIds.has(id);
  }

  private markTold(id: string): void {
    if (this.isTold(id)) return;
    this.toldIds.set(id, true);
    this.unposted.delete(id);
    this.unsavedIds.add(id);
    void this.saving.flush();
  }

  /** Oldest first. */
  private async read({ id, owner }: NodeRecord): Promise<Line[]> {
    // The node is removed before the query, so that a line which is announced meanwhile puts it back. While the
    // database opens, the context relies on this set alone.
    if (this.database.sleep.isAwake) this.nodeIds.delete(id);
    const rows = await withPriority(owner.id, () =>
      this.database.rows<{ key: string; content: string; isHidden: boolean }>(sql`
        SELECT key, content, at > ${new Date(Date.now() - FIRST_ATTEMPT_MS)} AND EXISTS (
          SELECT FROM deliveries WHERE "messageId" = m.id AND status = 'waiting' AND attempts = 0) AS "isHidden"
        FROM messages m WHERE "nodeId" = ${id} AND line = 'waiting' AND "ownerId" = ${owner.id}
        ORDER BY id DESC LIMIT ${MAX_LINES}`),
    ).catch((error: unknown) => {
      this.nodeIds.add(id);
      throw error;
    });
    if (rows.length) this.nodeIds.add(id);
    return rows
      .filter(({ isHidden }) => !isHidden)
      .map(({ key, content }) => ({
        id: key,
        text: (this.store.open(content).line ?? '').replace(/\s+/g, ' '),
      }))
      .toReversed();
  }

  private async load(): Promise<void> {
    const rows = await this.database.rows<{ nodeId: string }>(
      sql`SELECT DISTINCT "nodeId" FROM messages WHERE line = 'waiting'`,
    );
    for (const { nodeId } of rows) this.nodeIds.add(nodeId);
  }

  /** A line that a channel has delivered since must not make the node's next call wait for a sleeping database. */
  private async forgetDelivered(): Promise<void> {
    const known = [...this.nodeIds];
    this.nodeIds.clear();
    await this.load().catch(() => known.forEach((id) => this.nodeIds.add(id)));
  }

  private async save(): Promise<void> {
    const [messages, ids] = [[...this.unposted.values()], [...this.unsavedIds]];
    if (messages.length + ids.length === 0) return;
    await this.database.change(async (transaction) => {
      await this.store.post(transaction, messages);
      await transaction.$executeRaw`UPDATE messages SET line = 'told' WHERE key = ANY(${ids}::text[]) AND line = 'waiting'`;
    });
    for (const { id } of messages) this.unposted.delete(id);
    for (const id of ids) this.unsavedIds.delete(id);
  }
}
