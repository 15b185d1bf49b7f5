import type { Tool } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import { recordIn, textOf } from '../../contracts/json.js';
import { type Language, phrase } from '../../contracts/language.js';
import { OwnerStore } from '../../engine/state/owner-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import type { Phrases, ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { secretsOf } from '../../engine/upstream/marks.js';
import { firstChoice, type Provider } from '../../fronts/openai/provider.js';
import { ToolLoop } from '../../fronts/openai/tool-loop.js';
import { invalidInput, Problem } from '../../platform/errors/problem.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { canChange, type Principal } from '../../platform/http/principal.js';
import { redactor } from '../../platform/secrets/redaction.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { PhrasesDto, PhrasesEditDto } from './phrases.dto.js';
import { PhrasesRepository } from './phrases.repository.js';
import { messagesFor, phrasesIn } from './prompt.js';

/** The phrases of this many tools, in three languages, fit a small model's longest answer. */
const BATCH_TOOLS = 10;
const BATCH_SECONDS = 300;

@Injectable()
export class PhrasesService {
  /** The ids of the services that the provider is writing for, so that a second request does not pay for the same tools. */
  private readonly writing = new Set<string>();

  constructor(
    private readonly repository: PhrasesRepository,
    private readonly services: ServicesRepository,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    private readonly owners: OwnerStore,
    private readonly chat: ToolLoop,
  ) {}

  async get(principal: Principal, id: string): Promise<PhrasesDto> {
    await this.services.find(principal, id);
    const service = this.registry.service(id);
    const [, provider] = attempt(() => this.chat.providerFor(principal));
    return {
      items: service.catalog.tools.map(({ name }) => ({
        tool: name,
        phrases: service.phrases?.get(name) ?? [],
      })),
      languages: provider && canChange(principal, service.owner.id) ? this.languagesOf(service) : [],
    };
  }

  async edit(
    principal: Principal,
    id: string,
    { tool, phrases, expected }: PhrasesEditDto,
  ): Promise<PhrasesDto> {
    const service = await this.findOwn(principal, id);
    if (!service.catalog.tools.some(({ name }) => name === tool))
      throw invalidInput(phrase('The service has no such tool.'), 'tool');
    await this.repository.change(service, (stored) => {
      assertUnchanged({ tool, phrases: stored.get(tool) ?? [] }, expected);
      stored.set(tool, uniq(phrases));
    });
    return this.get(principal, id);
  }

  async delete(principal: Principal, id: string): Promise<void> {
    await this.repository.change(await this.findOwn(principal, id), (stored) => stored.clear());
  }

  async write(principal: Principal, id: string, signal: AbortSignal): Promise<PhrasesDto> {
    await this.findOwn(principal, id);
    this.chat.providerFor(principal);
    if (this.writing.has(id)) throw new Problem('phrases_being_written');
    this.writing.add(id);
    await this.writeBatches(principal, id, signal).finally(() => this.writing.delete(id));
    return this.get(principal, id);
  }

  /** Each batch is stored as it arrives, so that a failure loses nothing. */
  private async writeBatches(principal: Principal, id: string, signal: AbortSignal): Promise<void> {
    const { tools } = this.registry.service(id).catalog;
    const asked = new Set<Tool>();
    const lacking = (): Tool[] => tools.filter(({ name }) => !this.registry.service(id).phrases?.has(name));
    for (;;) {
      const batch = lacking()
        .filter((tool) => !asked.has(tool))
        .slice(0, BATCH_TOOLS);
      if (batch.length === 0) break;
      const service = await this.findStillOwn(principal, id);
      const provider = this.chat.providerFor(principal);
      // The audit log shows that something was sent, also if nothing comes of it.
      if (asked.size === 0) await this.services.recordAction(id);
      for (const tool of batch) asked.add(tool);
      const written = await this.ask(provider, service, batch, signal);
      // A model that cannot do one batch would only waste the others.
      if (written.size === 0) break;
      await this.repository.change(service, (stored) => {
        for (const [tool, phrases] of written) if (!stored.has(tool)) stored.set(tool, phrases);
      });
    }
    if (lacking().length) throw new Problem('phrases_incomplete', { count: lacking().length });
  }

  private async ask(
    provider: Provider,
    service: ServiceRecord,
    tools: Tool[],
    signal: AbortSignal,
  ): Promise<Phrases> {
    const redact = redactor(secretsOf(service.definition));
    const messages = messagesFor(service, tools, this.languagesOf(service), redact);
    const deadline = AbortSignal.timeout(BATCH_SECONDS * 1000);
    const completion = await provider
      .json(
        '/chat/completions',
        { model: provider.settings.model, messages },
        AbortSignal.any([signal, deadline]),
      )
      .catch((error: unknown) => {
        if (deadline.aborted) throw new Problem('provider_timeout', { seconds: BATCH_SECONDS });
        // As our own status, the provider's 401 would say that the user is logged out.
        throw error instanceof Problem
          ? new Problem(error.code, error.params)
          : new Problem('provider_broke_off');
      });
    return phrasesIn(textOf(recordIn(firstChoice(completion)?.message).content), tools, redact);
  }

  private languagesOf({ owner }: ServiceRecord): Language[] {
    const nodes = [...this.registry.nodes.values()].filter((node) => node.owner.id === owner.id);
    return uniq([this.preferences.of(owner.id).language, ...nodes.flatMap(({ language }) => language ?? [])]);
  }

  private async findOwn(principal: Principal, id: string): Promise<ServiceRecord> {
    await this.services.findOwn(principal, id);
    return this.registry.service(id);
  }

  /** Writing may take minutes, and must not outlast the access that began it. */
  private async findStillOwn(principal: Principal, id: string): Promise<ServiceRecord> {
    const { role, isSuspended } = await this.owners.find(principal.userId);
    if (isSuspended) throw new Problem('user_suspended');
    if (role !== principal.role) throw new Problem('role_forbidden');
    return this.findOwn(principal, id);
  }
}
