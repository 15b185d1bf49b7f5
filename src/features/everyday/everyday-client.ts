import type { Tool } from '@modelcontextprotocol/client';
import { sayFault } from '../../contracts/faults.js';
import type { JsonObject } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import type { PreferenceStore } from '../../engine/state/preference-store.js';
import type {
  CallOptions,
  ClientContext,
  DriverClient,
  ListedCatalog,
} from '../../engine/upstream/client.js';
import { ServiceFailure } from '../../engine/upstream/failure.js';
import { Problem } from '../../platform/errors/problem.js';
import { calculatorTools } from './calculator/tools.js';
import { clockTools } from './clock/tools.js';
import type { EverydayConfig } from './everyday-config.js';
import type { EverydayTool } from './everyday-tool.js';
import { listTools } from './lists/tools.js';
import { messageRules, messageTools } from './messages/tools.js';
import { newsTools } from './news/tools.js';
import { reminderTools } from './reminders/tools.js';

const TOOLS: Record<EverydayConfig['everyday'], Map<string, EverydayTool>> = {
  clock: new Map(clockTools),
  calculator: new Map(calculatorTools),
  lists: new Map(listTools),
  news: new Map(newsTools),
  reminders: new Map(reminderTools),
  messages: new Map(messageTools),
};

export const toolsOf = (config: EverydayConfig, t: Translate): Tool[] =>
  [...TOOLS[config.everyday].values()].map((tool) => tool.describe(t, config));

export class EverydayClient implements DriverClient {
  private preferences?: PreferenceStore;

  constructor(
    private readonly config: EverydayConfig,
    private readonly context: ClientContext,
  ) {}

  async readCatalog(): Promise<ListedCatalog> {
    const { t } = (await this.loadPreferences()).of(this.config.ownerId ?? '');
    const defaultRules = this.config.everyday === 'messages' ? messageRules : undefined;
    return { tools: toolsOf(this.config, t), defaultRules };
  }

  async callTool(
    { name }: Tool,
    args: JsonObject,
    { node, owner, runLater }: CallOptions,
  ): Promise<JsonObject> {
    const { config, context } = this;
    const preferences = await this.loadPreferences();
    const { t } = preferences.ofNode({ owner, language: node?.language ?? null });
    const tool = TOOLS[config.everyday].get(name);
    if (!tool) throw new ServiceFailure(new Problem('tool_not_in_service', { name }), 'unsent');
    const call = {
      ...context,
      config,
      node,
      runLater,
      t,
      timeZone: preferences.timeZoneOf(owner.id),
      now: Date.now(),
    };
    try {
      return { content: [{ type: 'text', text: await tool.run(args, call) }] };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { content: [{ type: 'text', text: sayFault(t, error) }], isError: true };
    }
  }

  async probe(): Promise<void> {
    const { feeds, reach, ownerId = '' } = this.config;
    if (feeds) await (await import('./news/feeds.js')).testFeeds(feeds, { reach, ownerId, timeZone: 'UTC' });
  }

  /** A check contacts no feed, so only a call shows that the news works. */
  setHealth(problem: Problem | undefined): void {
    if (problem || !this.config.feeds) this.context.events.emit('health', problem);
  }

  async close(): Promise<void> {}

  /** The sandbox loads every driver to read a paste, and must not load Nest and the database with it. */
  private async loadPreferences(): Promise<PreferenceStore> {
    return (this.preferences ??= this.context.inject(
      (await import('../../engine/state/preference-store.js')).PreferenceStore,
    ));
  }
}
