import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { omit } from 'es-toolkit/object';
import pLimit from 'p-limit';
import { z } from 'zod';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { LANGUAGES, type Translate, translator } from '../../contracts/language.js';
import { MACHINE_TIME_ZONE, sayTime, timeZoneSchema } from '../../platform/calendar.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { reason } from '../../platform/errors/input-reason.js';
import { tidy } from '../../platform/http/addresses.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { EventBus } from './event-bus.js';
import { PropertyStore } from './property-store.js';
import type { NodeRecord } from './records.js';

const publicUrlSchema = z
  .string()
  .overwrite((text) => tidy(text).replace(/(?<!\/)\/+$/, ''))
  .max(2000)
  .refine(
    (url) => /^https?:\/\/[^\s@?#/]+(\/[^\s?#]*)?$/i.test(url) && URL.canParse(url),
    reason('An address looks like https://switchboard.example.com or http://192.168.1.20:8787.'),
  );

export const preferencesSchema = z.object({
  language: z
    .enum(LANGUAGES)
    .describe('Of the sentences that the gateway writes for the model and the speaker.'),
  tokenBudget: z
    .int()
    .min(100)
    .max(1_000_000)
    .describe(
      'Past this estimate, a node\'s list of tools is folded, or with `listing: "all"` gets a warning.',
    ),
  storeBodies: z.boolean().describe('Whether the call log keeps arguments and results.'),
  retentionDays: z.int().min(1).max(3650),
  retentionCalls: z.int().min(100).max(100_000_000),
  auditDays: z.int().min(1).max(3650),
  auditEntries: z.int().min(100).max(100_000_000),
  timeZone: timeZoneSchema
    .nullable()
    .describe(
      "For the clock, and for the hours and the daily limits of rules. With null, the first admin's, or else the machine's.",
    ),
  membersMayChat: z.boolean().describe('Whether members may use the chat provider.'),
  publicUrl: publicUrlSchema
    .nullable()
    .describe('Where people reach the gateway. `SWITCHBOARD_PUBLIC_URL` wins over it.'),
  isOpenToHomeNetwork: z
    .boolean()
    .describe('Whether it also serves private addresses. `SWITCHBOARD_HOST` wins over it.'),
  packageMirror: z
    .enum(['alibaba', 'tencent', 'huawei'])
    .nullable()
    .describe(
      "From whose mirror in China `npx` and `uvx` download. A program's own variables, and the gateway's, win over it.",
    ),
  startsWithWindows: z
    .boolean()
    .describe('Whether the Windows package starts at each login. Other packages ignore it.'),
});

export interface ChatProvider {
  baseUrl: string;
  apiKey: string;
  model: string;
}

/** What each user chooses for their own nodes and rules. */
export type Personal = Pick<z.infer<typeof preferencesSchema>, 'language' | 'timeZone'>;

type Speaker = Pick<NodeRecord, 'language'> & { owner: Pick<NodeRecord['owner'], 'id'> };

export interface Preferences extends Omit<z.infer<typeof preferencesSchema>, keyof Personal> {
  chatProvider: ChatProvider | null;
  /** By the user's id. */
  personal: Record<string, Partial<Personal>>;
}

const DEFAULTS: Preferences = {
  tokenBudget: 8000,
  storeBodies: true,
  retentionDays: 30,
  retentionCalls: 200_000,
  auditDays: 365,
  auditEntries: 100_000,
  chatProvider: null,
  membersMayChat: false,
  publicUrl: null,
  isOpenToHomeNetwork: false,
  packageMirror: null,
  startsWithWindows: false,
  personal: {},
};

/** What people have chosen on the Settings page, held in memory and sealed in the database. */
@Injectable()
export class PreferenceStore implements OnModuleInit {
  current = DEFAULTS;
  private readonly serially = pLimit(1);

  constructor(
    private readonly properties: PropertyStore,
    private readonly sealer: Sealer,
    private readonly lock: DistributedLock,
    private readonly bus: EventBus,
    announcer: Announcer,
  ) {
    announcer.on((changes) => (!changes || changes.properties?.includes('preferences')) && this.reload());
  }

  /** A user has the first admin's language and time zone until they choose their own. */
  of(userId: string): Personal & { t: Translate } {
    const { [userId]: own, [FIRST_ADMIN_ID]: admins } = this.current.personal;
    const language = own?.language ?? admins?.language ?? 'en';
    return {
      language,
      timeZone: own?.timeZone ?? admins?.timeZone ?? null,
      t: translator(language),
    };
  }

  /** The time zone that applies to this user's rules. */
  timeZoneOf(userId: string): string {
    return this.of(userId).timeZone ?? MACHINE_TIME_ZONE;
  }

  /** What a speaker reads and says is in its own language, or else in its owner's. */
  ofNode({ language, owner }: Speaker): Personal & { t: Translate } {
    const owners = this.of(owner.id);
    return language ? { ...owners, language, t: translator(language) } : owners;
  }

  /** Says a time in this node's language and its owner's zone. */
  sayTimeTo(node: Speaker, time: number): string {
    return sayTime(time, this.timeZoneOf(node.owner.id), this.ofNode(node).t);
  }

  onModuleInit(): Promise<void> {
    return this.reload();
  }

  update(changes: Partial<Preferences>): Promise<void> {
    return this.revise(() => changes);
  }

  /** @param common what changes for everyone in the same step */
  updatePersonal(userId: string, own: Partial<Personal>, common: Partial<Preferences> = {}): Promise<void> {
    return this.revise(({ personal }) => ({
      ...common,
      personal: { ...personal, [userId]: { ...personal[userId], ...own } },
    }));
  }

  /** Sets the language of someone who joins, unless they have chosen one. The first admin's is everyone's default, and stays. */
  async suggestLanguage(userId: string, language?: Personal['language']): Promise<void> {
    const hasChosen = userId === FIRST_ADMIN_ID || this.current.personal[userId]?.language;
    if (language && !hasChosen) await this.updatePersonal(userId, { language });
  }

  /** Sets the zone of someone's browser, unless they have chosen one. */
  async suggestTimeZone(userId: string, given?: string): Promise<void> {
    const { data: timeZone } = timeZoneSchema.safeParse(given);
    if (timeZone && !this.current.personal[userId]?.timeZone) await this.updatePersonal(userId, { timeZone });
  }

  forget(userId: string): Promise<void> {
    return this.revise(({ personal }) => ({ personal: omit(personal, [userId]) }));
  }

  private revise(changesTo: (current: Preferences) => Partial<Preferences>): Promise<void> {
    return this.lock.run('preferences', async () => {
      await this.reload();
      const revised = { ...this.current, ...changesTo(this.current) };
      if (isDeepStrictEqual(revised, this.current)) return;
      await this.properties.set('preferences', this.sealer.sealJson(revised), { isAudited: true });
    });
  }

  private reload(): Promise<void> {
    return this.serially(async () => {
      const sealed = await this.properties.get('preferences');
      const stored = {
        ...DEFAULTS,
        ...(sealed ? (this.sealer.openJson(sealed) as Partial<Preferences>) : {}),
      };
      if (isDeepStrictEqual(stored, this.current)) return;
      this.current = stored;
      this.bus.emit('preferences');
    });
  }
}
