import { hash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { phrase, type Phrase } from '../../contracts/language.js';
import type { Transaction } from '../../platform/database/database.js';
import { type Fault, Problem } from '../../platform/errors/problem.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import type { NodeRecord } from './records.js';

export const MESSAGE_KINDS = [
  'alert',
  'approval',
  'reminder',
  'message',
  'announcement',
  'outcome',
  'link',
] as const;

interface Wording {
  text: string;
  /** What a JSON channel gets beside the text. */
  data?: object;
}

export interface MessageContent extends Wording {
  /** The name of the node that it comes from. */
  title?: string;
  /** What the node's speaker is told, unless a channel delivers the message first. */
  line?: string;
  /** The wording with a link, which no speaker gets. Of an approval, only the outbox may read it. */
  withLink?: Wording & { token: string };
}

export interface Message extends MessageContent {
  id: string;
  at: Date;
  kind: (typeof MESSAGE_KINDS)[number];
  ownerId: string;
  nodeId?: string | null;
  /** The approval or the reminder that it is about. It replaces an earlier message of that source which still waits. */
  source?: string | null;
}

export interface NewMessage extends Message {
  channelIds: string[];
}

/** One occasion always gives the same id. Without one, the id is random. */
export const messageIdOf = (...occasion: (string | number)[]): string =>
  hash('sha256', occasion.join(' ') || randomUUID()).slice(0, 32);

/** What every new message of a node has. It goes to all the node's channels. */
export const messageFrom = ({
  id,
  name,
  owner,
  channelIds,
}: NodeRecord): Omit<NewMessage, 'kind' | 'text'> => ({
  id: messageIdOf(),
  at: new Date(),
  ownerId: owner.id,
  nodeId: id,
  title: name,
  channelIds,
});

export const dropped = (reason: Phrase): Fault => new Problem('message_dropped', { reason }).toFault();

/** Puts messages into the outbox, in the transaction of whatever has caused them. */
@Injectable()
export class MessageStore {
  constructor(private readonly sealer: Sealer) {}

  /** A message is skipped if its id is stored already, or if its node no longer has its owner. */
  async post(transaction: Transaction, messages: NewMessage[]): Promise<void> {
    if (messages.length === 0) return;
    const rows = messages.map(({ id, at, kind, ownerId, nodeId, source, channelIds, ...content }, place) => ({
      place,
      key: id,
      at,
      kind,
      ownerId,
      nodeId,
      source,
      channelIds,
      content: this.sealer.sealJson(content),
      line: content.line && 'waiting',
    }));
    const replacement = JSON.stringify(dropped(phrase('A newer message has replaced it.')));
    await transaction.$executeRaw`
      WITH given AS (
        SELECT * FROM json_to_recordset(${JSON.stringify(rows)}::json) AS given(place int, key text, at timestamptz,
          kind text, "ownerId" text, "nodeId" text, source text, "channelIds" text[], content text, line text)
      ), added AS (
        INSERT INTO messages (key, at, kind, "ownerId", "nodeId", source, content, line)
        SELECT key, at, kind, "ownerId", "nodeId", source, content, line FROM given
        WHERE "ownerId" = CASE WHEN "nodeId" IS NULL THEN (SELECT id FROM users WHERE id = given."ownerId")
          ELSE (SELECT "ownerId" FROM nodes WHERE id = given."nodeId") END
        ORDER BY place ON CONFLICT (key) DO NOTHING RETURNING id, key, source
      ), earlier AS (
        SELECT array(SELECT id FROM messages WHERE source = ANY(array(SELECT source FROM added))) AS ids
      ), lines AS (
        UPDATE messages SET line = 'replaced' WHERE id = ANY((SELECT ids FROM earlier)::bigint[]) AND line = 'waiting'
      ), sends AS (
        UPDATE deliveries SET status = 'dropped', error = ${replacement}::jsonb
        WHERE "messageId" = ANY((SELECT ids FROM earlier)::bigint[]) AND status = 'waiting'
      )
      INSERT INTO deliveries ("messageId", "channelId", "channelName")
      SELECT added.id, c.id, c.name FROM added JOIN given USING (key)
      JOIN channels c ON c.id = ANY("channelIds") AND c."ownerId" = given."ownerId" ORDER BY added.id, c.position`;
  }

  open(sealed: string): MessageContent {
    return this.sealer.openJson(sealed) as MessageContent;
  }
}
