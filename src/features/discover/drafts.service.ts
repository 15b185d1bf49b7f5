import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { noop } from 'es-toolkit/function';
import { difference, differenceBy, partition, union } from 'es-toolkit/array';
import { pickBy } from 'es-toolkit/object';
import type { JsonObject } from '../../contracts/json.js';
import { phrase } from '../../contracts/language.js';
import { areTrusted } from '../../contracts/sharing.js';
import type { Definition } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { reachOf, type User, userOf } from '../../engine/state/sharing.js';
import { describeTarget, maskDefinition, reviseDefinition } from '../../engine/upstream/definition.js';
import { driverOf, httpTargetOf } from '../../engine/upstream/driver.js';
import { allNeedsOf, fillNeeds } from '../../engine/upstream/needs/needs.js';
import { draftSettingsOf, replaceValues } from '../../engine/upstream/needs/settings.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { amendAudit } from '../../platform/database/audit/context.js';
import { invalidInput, Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { warningOf } from '../../platform/http/warnings.js';
import { unmaskUrlForAnyHost } from '../../platform/secrets/masking.js';
import { Settings } from '../../platform/settings/settings.js';
import type { DeclaredService } from '../config-files/entry.js';
import type { Paste } from '../config-files/paste.js';
import { readPasteOf } from '../config-files/read-paste.js';
import { CredentialsService } from '../credentials/credentials.service.js';
import { lossesOf, replacing, sameAs } from '../services/conflicts.js';
import { ServiceWriter } from '../services/service-writer.js';
import type { CatalogDto, ServiceDetailDto } from '../services/services.dto.js';
import { ServicesRepository } from '../services/services.repository.js';
import { ServicesService } from '../services/services.service.js';
import type { Watch } from '../services/streamed-trial.js';
import type {
  DraftListDto,
  DraftTextDto,
  DraftTrialDto,
  FilledDraftDto,
  NewFromDraftDto,
} from './drafts.dto.js';
import { withNodeKeys } from './node-keys.js';
import { joined, sameApi } from './same-api.js';
import { documentFieldsOf, withChosenSignIn } from './sign-in-choice.js';
import { templateDefaultsFor } from './templates.js';
import { asWebService, webFieldsOf } from './web-drafts.js';

/** Takes a pasted text to a service, a step at a time. Reading a text contacts nothing. */
@Injectable()
export class DraftsService {
  constructor(
    private readonly repository: ServicesRepository,
    private readonly writer: ServiceWriter,
    private readonly services: ServicesService,
    private readonly upstream: Upstream,
    private readonly settings: Settings,
    private readonly credentials: CredentialsService,
    private readonly registry: Registry,
  ) {}

  async read(principal: Principal, body: DraftTextDto): Promise<DraftListDto> {
    const { services, problems, warnings, addresses } = await this.pasteOf(principal, body);
    const existing = await this.repository.own(principal);
    const taken = new Set(existing.map(({ name }) => name));
    const editable = existing.filter((each) => this.writer.isEditable(each));
    const items = services.map((draft) => {
      const { name, description, definition } = draft;
      const same = sameAs(definition, existing);
      const settings = draftSettingsOf(definition, maskDefinition(definition), body.text);
      const conflict = existing.find(
        (each) => each.name === name && each.source !== 'system' && !each.missingSince,
      );
      return {
        name,
        description,
        target: describeTarget(definition),
        transport: definition.transport,
        runsProgram: driverOf(definition).runsProgram ?? false,
        needs: allNeedsOf(definition),
        settings,
        ...webFieldsOf(definition),
        ...documentFieldsOf(draft, settings),
        sameAs: same && { id: same.id, name: same.name },
        sameApi: same ? undefined : sameApi(definition, editable),
        namesake: conflict && {
          id: conflict.id,
          nodeCount: conflict.nodeCount,
          loses: lossesOf(conflict, draft),
          freeName: freeName(name, taken),
        },
      };
    });
    return {
      items,
      total: items.length,
      problems: problems.map((problem) => ({ entry: problem.field ?? '', error: problem.toFault() })),
      addressCount: addresses.length,
      warnings: warnings.map(warningOf),
    };
  }

  async test(principal: Principal, body: NewFromDraftDto, watch: Watch): Promise<CatalogDto> {
    const { definition, ...options } = await this.unsaved(principal, body);
    return this.upstream.test(definition, { ...watch, ...options });
  }

  async tryTool(principal: Principal, body: DraftTrialDto, signal: AbortSignal): Promise<JsonObject> {
    const { definition, ...options } = await this.unsaved(principal, body);
    return this.upstream.tryTool(definition, body.tool, body.arguments, { signal, ...options });
  }

  async add(principal: Principal, body: NewFromDraftDto): Promise<ServiceDetailDto> {
    const { pasted, filled } = await this.fill(principal, body);
    const { perNode } = body;
    if (perNode && body.addsTo)
      throw invalidInput(phrase('Added requests use the keys of their service.'), 'perNode');
    if (perNode && !areTrusted(this.registry.visibleNode(principal, perNode.nodeId).owner, userOf(principal)))
      throw new Problem('key_for_other', {}, 'perNode.nodeId');
    const { definition, credentials } = perNode
      ? await withNodeKeys(
          perNode.keys,
          body.values,
          async (values) => (await this.fill(principal, { ...body, values })).filled.definition,
        )
      : { definition: filled.definition, credentials: {} };
    const id = await this.writer.exclusively(() =>
      this.save(principal, body, pasted, { ...filled, definition }),
    );
    if (perNode) {
      await this.credentials.replace(principal, perNode.nodeId, id, { values: credentials });
      // The service is saved by now, and its health tells of a failure.
      await this.upstream.sync(id).catch(noop);
    }
    await this.upstream.firstCatalogs([id]);
    return this.services.get(principal, id);
  }

  /** @returns the id of the service that was made or changed */
  private async save(
    principal: Principal,
    { replaces, addsTo, name }: NewFromDraftDto,
    pasted: DeclaredService,
    filled: DeclaredService,
  ): Promise<string> {
    const id = addsTo ?? replaces?.id;
    if (id === undefined)
      return this.writer.create(
        principal,
        { ...filled, name: name ?? filled.name, isEnabled: true },
        'database',
      );
    amendAudit({ action: 'service.update' });
    const stored = await this.repository.findOwn(principal, id);
    if (
      !addsTo &&
      (stored.name !== pasted.name || !isDeepStrictEqual(lossesOf(stored, pasted), replaces?.loses))
    )
      throw new Problem('changed_meanwhile');
    const definition = (addsTo ? joined : replacing)(stored.definition, filled.definition);
    await this.writer.update(principal, stored, { ...(addsTo ? stored : filled), definition });
    return id;
  }

  /** Gives the definition as it would run once it is saved, and for whom. */
  private async unsaved(
    principal: Principal,
    body: NewFromDraftDto,
  ): Promise<{ definition: Definition; owner: User; serviceId?: string }> {
    const { definition } = (await this.fill(principal, body)).filled;
    const { addsTo, replaces } = body;
    const id = addsTo ?? replaces?.id;
    if (id === undefined) return { definition, owner: userOf(principal) };
    const stored = await this.repository.findOwn(principal, id);
    const edited = (addsTo ? joined : replacing)(stored.definition, definition);
    return {
      definition: await this.writer.asSaved(edited, 'database', stored),
      owner: addsTo ? stored.owner : userOf(principal),
      serviceId: addsTo,
    };
  }

  private async pasteOf(principal: Principal, { text, asWeb }: DraftTextDto): Promise<Paste> {
    if (!asWeb) return allowedIn(await readPasteOf(userOf(principal), text), principal);
    const { filled } = await this.fill(principal, { ...asWeb, text });
    return {
      services: [
        await asWebService(filled, asWeb.offer, reachOf(principal, this.settings), principal.userId),
      ],
      addresses: [],
      problems: [],
      warnings: [],
      ignoredSections: [],
    };
  }

  private async fill(
    principal: Principal,
    body: FilledDraftDto,
  ): Promise<Record<'pasted' | 'filled', DeclaredService>> {
    const { index, replacements, secretNames, plainNames, auth, trustedCertificate, url, requests, feeds } =
      body;
    const { services, problems } = await this.pasteOf(principal, body);
    const pasted = services[index];
    if (!pasted) throw problems[0] ?? new Problem('config_without_services', {}, 'index');
    this.writer.assertAllowed(pasted.definition, userOf(principal));
    const base = url && unmaskUrlForAnyHost(url, httpTargetOf(pasted.definition)?.url, 'url');
    const edited = reviseDefinition(pickBy({ url: base, requests, feeds }, Boolean), pasted.definition);
    const signed = withChosenSignIn(edited, pasted, body);
    const filled = replaceValues(fillNeeds(signed.definition, signed.values), replacements);
    const definition = reviseDefinition({
      defaults: templateDefaultsFor(describeTarget(edited)),
      ...filled,
      ...pickBy({ auth, trustedCertificate }, Boolean),
      secretNames: union(difference(filled.secretNames ?? [], plainNames ?? []), secretNames ?? []),
      plainNames: union(filled.plainNames ?? [], plainNames ?? []),
    });
    return { pasted, filled: { ...pasted, definition } };
  }
}

/** A program among a member's drafts is named as a problem, and not offered. */
function allowedIn(paste: Paste, { role }: Principal): Paste {
  const [services, programs] = partition(
    paste.services,
    ({ definition }) => role === 'admin' || !driverOf(definition).runsProgram,
  );
  // A program that is only another way to run a service on offer is no loss.
  const refusals = differenceBy(programs, services, ({ name }) => name).map(
    ({ name }) => new Problem('program_forbidden', {}, name),
  );
  return { ...paste, services, problems: [...paste.problems, ...refusals] };
}

function freeName(name: string, taken: Set<string>): string {
  for (let number = 2; ; number++) {
    const candidate = `${name.slice(0, 90)}-${number}`;
    if (!taken.has(candidate)) return candidate;
  }
}
