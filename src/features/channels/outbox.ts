import { Injectable } from '@nestjs/common';
import pRetry from 'p-retry';
import pTimeout from 'p-timeout';
import { dropped, type Message } from '../../engine/state/message-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import { reachOf } from '../../engine/state/sharing.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import { Batcher } from '../../platform/database/batcher.js';
import { isBadData } from '../../platform/database/outage.js';
import { messageOf } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { Settings } from '../../platform/settings/settings.js';
import { type Delivery, OutboxRepository } from './outbox.repository.js';
import { setbackOf, whyNotSent } from './retries.js';
import { sendTo } from './send.js';

const MAX_LANES = 256;
/** After so many messages a lane gives its place to a channel that has waited longer. */
const TURN = 100;
/** While anything waits, this finds the pauses that are over and the claims of dead replicas. */
const POLL_MS = 1000;
const LATE_MS = 5 * 60_000;
const STOP_MS = 3000;

/** Sends what waits in the outbox. Each channel has a lane of its own, so that none holds up another. */
@Injectable()
export class Outbox {
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly dispatching = new Batcher('the state of the outbox', 0, () => this.dispatch());
  private readonly changedOwnerIds = new Set<string>();
  private readonly announcing = new Batcher('what became of messages', 250, () => this.announce());
  private timer?: NodeJS.Timeout;
  private isRunning = false;

  constructor(
    private readonly repository: OutboxRepository,
    private readonly preferences: PreferenceStore,
    private readonly registry: Registry,
    private readonly settings: Settings,
    private readonly announcer: Announcer,
  ) {
    announcer.on(
      (changes) => (!changes || changes.deliveries || changes.channels) && this.dispatching.schedule(),
    );
  }

  start(): void {
    this.isRunning = true;
    this.dispatching.schedule();
  }

  /** Waits a little for the answers to what has been sent, since a send with no known outcome is repeated. */
  async stop(): Promise<void> {
    this.isRunning = false;
    await pTimeout(Promise.all(this.lanes.values()), { milliseconds: STOP_MS, message: false });
  }

  private async dispatch(): Promise<void> {
    clearTimeout(this.timer);
    if (!this.isRunning || !(await this.repository.hasWaiting())) return;
    for (const id of await this.repository.claim(MAX_LANES - this.lanes.size, [...this.lanes.keys()])) {
      const lane = this.runLane(id).then(
        () => this.dispatching.schedule(),
        (error) => log.warn(`The outbox cannot be read, and will be tried again: ${messageOf(error)}`),
      );
      this.lanes.set(
        id,
        lane.finally(() => this.lanes.delete(id)),
      );
    }
    this.timer = setTimeout(() => this.dispatching.schedule(), POLL_MS).unref();
  }

  private async runLane(channelId: string): Promise<void> {
    for (let count = 0; count < TURN && this.isRunning; count++) {
      const delivery = await this.repository.next(channelId);
      if (!delivery || !(await this.deliver(delivery))) break;
    }
    await this.repository.release(channelId);
  }

  /** @returns whether the channel can take the next one */
  private async deliver(delivery: Delivery): Promise<boolean> {
    const { channel, message, failures } = delivery;
    const why = whyNotSent(delivery, Date.now());
    const failure = why
      ? undefined
      : await sendTo(channel, this.withDelay(message), reachOf(channel.owner, this.settings));
    // The receiver's words are left out, since they may repeat what was said at home.
    if (failure && failures === 0)
      log.warn(
        { channel: channel.name },
        `A message could not be sent, and will be tried again: ${failure.problem.code}`,
      );
    const store = (): Promise<void> => {
      if (why) return this.repository.drop(delivery, dropped(why));
      if (failure) return this.repository.fail(delivery, setbackOf(delivery, failure, Date.now()));
      return this.repository.succeed(delivery);
    };
    // The outcome is known, so the message must not be sent again only because the database is away.
    await pRetry(store, {
      retries: Infinity,
      maxTimeout: 2000,
      unref: true,
      shouldRetry: ({ error }) => !isBadData(error),
    });
    this.changedOwnerIds.add(message.ownerId);
    this.announcing.schedule();
    return !failure;
  }

  /** A message that comes late says when it was written. */
  private withDelay(message: Message): Message {
    const { at, kind, ownerId, nodeId, text } = message;
    if (Date.now() - at.getTime() < LATE_MS) return message;
    // Alerts and approvals are written for the owner, and the rest in the language of their speaker.
    const node = ['alert', 'approval'].includes(kind) ? undefined : this.registry.nodes.get(nodeId ?? '');
    const speaker = { owner: { id: ownerId }, language: node?.language ?? null };
    const { t } = this.preferences.ofNode(speaker);
    const time = this.preferences.sayTimeTo(speaker, at.getTime());
    return { ...message, text: `${text}\n${t('This arrives late. It is from {time}.', { time })}` };
  }

  private announce(): Promise<void> {
    const messages = [...this.changedOwnerIds];
    this.changedOwnerIds.clear();
    return this.announcer.announce({ messages });
  }
}
