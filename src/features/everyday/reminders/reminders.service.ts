import { Injectable } from '@nestjs/common';
import { phrase } from '../../../contracts/language.js';
import { RUN_LATER } from '../../../contracts/routine.js';
import { asProgram } from '../../../engine/calls/caller.js';
import { Calls } from '../../../engine/calls/calls.js';
import { PreferenceStore } from '../../../engine/state/preference-store.js';
import type { NodeRecord } from '../../../engine/state/records.js';
import { Registry } from '../../../engine/state/registry.js';
import { endpointViewOf } from '../../../engine/toolset/toolsets.js';
import { invalidInput, Problem } from '../../../platform/errors/problem.js';
import type { List } from '../../../platform/http/dto.js';
import { assertUnchanged } from '../../../platform/http/expected.js';
import type { Principal } from '../../../platform/http/principal.js';
import type { CallResultDto } from '../../tools/tools.dto.js';
import type {
  NewLaterCallDto,
  NewReminderDto,
  ReminderDto,
  ReminderEditDto,
  ReminderQuery,
} from './reminders.dto.js';
import { type ListedReminder, RemindersRepository } from './reminders.repository.js';
import { type Present, whenOf } from './timing.js';
import { assertMayBeStored } from './tools.js';

@Injectable()
export class RemindersService {
  constructor(
    private readonly repository: RemindersRepository,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    private readonly calls: Calls,
  ) {}

  async list(principal: Principal, query: ReminderQuery): Promise<List<ReminderDto>> {
    const { items, total } = await this.repository.list(principal, query);
    return { items: items.map((each) => this.present(each)), total };
  }

  async create(principal: Principal, { nodeId, text, ...timing }: NewReminderDto): Promise<ReminderDto> {
    const node = this.registry.visibleNode(principal, nodeId);
    const ownerId = node.owner.id;
    const when = await whenOf(timing, this.presentOf(node));
    const id = await this.repository.add(node, { kind: 'reminder', text, ...when });
    // It is not read again, since it may have fired by now.
    return this.present({
      ...when,
      id,
      nodeId,
      nodeName: node.name,
      ownerId,
      kind: 'reminder',
      text,
      dueAt: new Date(when.dueAt),
    });
  }

  async createCall(principal: Principal, { nodeId, ...given }: NewLaterCallDto): Promise<CallResultDto> {
    const node = this.registry.visibleNode(principal, nodeId);
    const { name, arguments: args } = given;
    assertMayBeStored(args);
    const when = await whenOf(given, this.presentOf(node));
    const caller = { front: 'api', ...asProgram(endpointViewOf(node)) } as const;
    const later = { ...when, via: { name: RUN_LATER, arguments: given } };
    return (await this.calls.call({ node, caller, name, arguments: args, later })).result;
  }

  async update(
    principal: Principal,
    id: string,
    { expected, ...edit }: ReminderEditDto,
  ): Promise<ReminderDto> {
    const stored = await this.repository.find(principal, id);
    const shown = this.present(stored);
    assertUnchanged(shown, expected);
    if (stored.kind === 'call')
      throw invalidInput(phrase('A call for later cannot be changed. Cancel it, and set it again.'));
    const {
      text = shown.text,
      inMinutes,
      at = inMinutes ? undefined : shown.at,
      repeat = shown.repeat,
    } = edit;
    const node = this.registry.visibleNode(principal, stored.nodeId);
    const present = { ...this.presentOf(node), timeZone: shown.timeZone };
    const isMoved = at !== shown.at || repeat !== shown.repeat || inMinutes;
    const when = isMoved ? await whenOf({ at, inMinutes, repeat }, present) : undefined;
    await this.repository.update(stored, text, when);
    return this.present({
      ...stored,
      text,
      ...(when && { ...when, dueAt: new Date(when.dueAt) }),
    } as ListedReminder);
  }

  async delete(principal: Principal, id: string): Promise<void> {
    const { nodeId } = await this.repository.find(principal, id);
    if (!(await this.repository.delete(nodeId, id))) throw new Problem('reminder_not_found');
  }

  private presentOf(node: NodeRecord): Present {
    return {
      now: Date.now(),
      timeZone: this.preferences.timeZoneOf(node.owner.id),
      t: this.preferences.ofNode(node).t,
    };
  }

  private present(reminder: Omit<ListedReminder, 'call' | 'firedAt' | 'mayHaveRun'>): ReminderDto {
    const { id, nodeId, nodeName, ownerId, kind, text, dueAt, schedule } = reminder;
    return {
      id: `${id}`,
      nodeId,
      nodeName,
      ownerId,
      kind: kind === 'call' ? kind : 'reminder',
      text,
      at: dueAt.toISOString(),
      repeat: schedule?.repeat ?? null,
      timeZone: schedule?.timeZone ?? this.preferences.timeZoneOf(ownerId),
    };
  }
}
