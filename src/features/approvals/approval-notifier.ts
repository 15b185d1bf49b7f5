import { Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import { copyJson } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { askerOf } from '../../contracts/rules.js';
import { reportOf, sayWhen } from '../../engine/calls/later.js';
import { textOfResult } from '../../engine/calls/replies.js';
import { sayEnd } from '../../engine/calls/rules/approvals.js';
import { sayCall } from '../../engine/calls/rules/asking.js';
import { WaitingLines } from '../../engine/calls/waiting-lines.js';
import { ApprovalStore } from '../../engine/state/approval-store.js';
import { messageIdOf, MessageStore } from '../../engine/state/message-store.js';
import { OwnAddress } from '../../engine/state/own-address.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import type { Transaction } from '../../platform/database/database.js';
import { maskNamedValue } from '../../platform/secrets/masking.js';
import { AlertChannels } from '../channels/alert-channels.js';
import type { ApprovalDto } from './approvals.dto.js';
import { ApprovalsRepository } from './approvals.repository.js';

/** Tells of approvals, in the transactions that store them: the one who decides gets the link, and the speaker the end. */
@Injectable()
export class ApprovalNotifier {
  constructor(
    private readonly repository: ApprovalsRepository,
    private readonly channels: AlertChannels,
    private readonly messages: MessageStore,
    private readonly lines: WaitingLines,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    private readonly address: OwnAddress,
    store: ApprovalStore,
  ) {
    store.onAsked = (transaction, id, token) => this.ask(transaction, id, token);
    store.onEnded = (transaction, ids) => this.tellEnds(transaction, ids);
  }

  private async ask(transaction: Transaction, id: string, token: string): Promise<void> {
    const stored = await this.repository.findNew(transaction, id);
    const { ownerId } = stored;
    const channel = this.channels.byOwner.get(ownerId);
    if (!channel) return;
    // A chat keeps its messages, so they are masked as the log is. The page on which one decides shows all.
    const approval = { ...stored, ...copyJson(pick(stored, ['arguments', 'steps']), maskNamedValue) };
    const { t } = this.preferences.of(ownerId);
    const url = `${this.address.linkBase}/approve#${token}`;
    const when = approval.later && sayWhen(approval.later, this.preferences.timeZoneOf(ownerId), t);
    const withLink = {
      text: textOf(approval, [when, t('Approve or deny within ten minutes: {url}', { url })], t),
      data: { approvals: [{ ...approval, url }] },
      token,
    };
    await this.messages.post(transaction, [
      {
        id: messageIdOf('approval', id),
        at: new Date(),
        kind: 'approval',
        ownerId,
        source: id,
        channelIds: [channel.id],
        text: textOf(approval, [when], t),
        withLink,
      },
    ]);
  }

  private async tellEnds(transaction: Transaction, ids: string[]): Promise<void> {
    const ends = await this.repository.awaitedAtHome(transaction, ids);
    const lines = ends.flatMap(({ nodeId, tool, isScheduled, ...state }) =>
      this.registry.nodes.pick([nodeId]).map((node) => {
        const { t } = this.preferences.ofNode(node);
        const { status, result } = sayEnd(state, t);
        const said = textOfResult(result, t);
        const text = {
          ok: t('It was approved, and gave: {said}', { said }),
          error: t('It was approved, but the tool failed: {said}', { said }),
        }[status as string];
        const message = this.lines.outcomeOf(node, state.ticket, tool, text ?? said);
        // No speaker waits for a scheduled routine, so its report goes to the node's channels.
        return isScheduled
          ? { ...message, channelIds: node.channelIds, ...(state.result && reportOf(said)) }
          : message;
      }),
    );
    await this.messages.post(transaction, lines);
  }
}

/** The link comes before the arguments or their summary, which a model wrote, and which a chat's limit may cut. */
const textOf = (approval: ApprovalDto, middle: (string | undefined)[], t: Translate): string =>
  [
    approval.summary
      ? t('Switchboard: {asker} asks for approval', { asker: askerOf(approval, t) })
      : t('Switchboard: {asker} asks to run {tool}', { asker: askerOf(approval, t), tool: approval.tool }),
    ...middle.filter(Boolean),
    sayCall(approval, t, '\n'),
  ].join('\n');
