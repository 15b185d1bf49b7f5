import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import { asProgram, type Caller } from '../../engine/calls/caller.js';
import { Calls } from '../../engine/calls/calls.js';
import { Content } from '../../engine/calls/content.js';
import { isOffered, type NodeRecord, type ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { causeAsSeenBy, concealed } from '../../engine/state/sharing.js';
import { appUriOf, isAppOf } from '../../engine/toolset/apps.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { Problem } from '../../platform/errors/problem.js';
import { canSee, type Principal } from '../../platform/http/principal.js';
import { limits } from '../../platform/settings/limits.js';
import { Settings } from '../../platform/settings/settings.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { CallDto, CallResultDto } from '../tools/tools.dto.js';
import {
  type AppListDto,
  type AppResourcesDto,
  declaredCspSchema,
  PERMISSIONS,
  type TemplateDto,
} from './apps.dto.js';

@Injectable()
export class AppsService {
  private readonly templates = new LRUCache<string, TemplateDto>({
    maxSize: limits.replyBytes,
    sizeCalculation: ({ html }) => html.length + 1,
    ttl: 10 * 60_000,
  });

  constructor(
    private readonly services: ServicesRepository,
    private readonly registry: Registry,
    private readonly calls: Calls,
    private readonly content: Content,
    private readonly upstream: Upstream,
    private readonly settings: Settings,
  ) {}

  /** Reads each App's template to see what it asks for, and runs none. */
  async list(principal: Principal, serviceId: string): Promise<AppListDto> {
    const service = await this.services.find(principal, serviceId);
    const { tools } = this.registry.service(serviceId).catalog;
    const items: AppListDto['items'] = [];
    for (const uri of new Set(tools.flatMap((tool) => appUriOf(tool) ?? []))) {
      const rules = await this.readTemplate(serviceId, uri).then(
        ({ csp, permissions }) => ({ csp, permissions }),
        (problem: Problem) => ({ error: causeAsSeenBy(principal, service, problem.toFault()) ?? undefined }),
      );
      items.push({
        uri,
        tools: tools.filter((tool) => appUriOf(tool) === uri).map(({ name }) => name),
        ...rules,
      });
    }
    return { items, total: items.length };
  }

  async template(principal: Principal, serviceId: string, uri: string): Promise<TemplateDto> {
    const { owner } = await this.services.findOffered(principal, serviceId);
    if (canSee(principal, owner.id)) return this.readTemplate(serviceId, uri);
    // It is read with the owner's credentials, which would open any other resource too.
    if (!isAppOf(this.registry.service(serviceId).catalog.tools, uri))
      throw new Problem('resource_not_found');
    return this.readTemplate(serviceId, uri).catch((problem: Problem) => {
      throw concealed(problem);
    });
  }

  async call(
    principal: Principal,
    nodeId: string,
    serviceId: string,
    body: CallDto,
    signal: AbortSignal,
  ): Promise<CallResultDto> {
    const node = this.registry.visibleNode(principal, nodeId);
    const caller: Caller = { front: 'app', id: serviceId, ...asProgram('plain'), signal };
    return (await this.calls.call({ node, caller, ...body })).result;
  }

  resources(principal: Principal, nodeId: string, serviceId: string): AppResourcesDto {
    const node = this.registry.visibleNode(principal, nodeId);
    const { catalog } = this.offeredService(node, serviceId);
    if (this.content.isToolsOnly(node, serviceId)) return { resources: [], resourceTemplates: [] };
    return { resources: catalog.resources, resourceTemplates: catalog.resourceTemplates };
  }

  /** Only the App's own service is asked, whoever else has that URI. */
  readResource(
    principal: Principal,
    nodeId: string,
    serviceId: string,
    uri: string,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    const node = this.registry.visibleNode(principal, nodeId);
    const { id } = this.offeredService(node, serviceId);
    // A link in a result has the URI that the node gives it.
    const target = this.content
      .libraryOf(node)
      .resource(uri)
      .find((each) => each.serviceId === id);
    return this.content.readAt(node, target ?? { serviceId: id, id: uri }, { signal });
  }

  private offeredService(node: NodeRecord, serviceId: string): ServiceRecord {
    const bound = this.registry.servedBindings(node).find(({ service }) => service.id === serviceId);
    if (!bound || !isOffered(bound.binding, bound.service)) throw new Problem('resource_not_found');
    return bound.service;
  }

  /** Cached until the service is synced again, for ten minutes at most. */
  private async readTemplate(serviceId: string, uri: string): Promise<TemplateDto> {
    const { catalog, syncedAt } = this.registry.service(serviceId);
    const key = `${serviceId} ${syncedAt?.getTime()} ${uri}`;
    const cached = this.templates.get(key);
    if (cached) return cached;

    const { contents } = await this.upstream.ask(
      { serviceId },
      'resources/read',
      { uri },
      { timeoutMs: this.settings.connectTimeoutMs },
    );
    const { text, blob, _meta } = (Array.isArray(contents) && contents.find(isRecord)) || ({} as JsonObject);
    const html = typeof blob === 'string' ? Buffer.from(blob, 'base64').toString() : text;
    if (typeof html !== 'string') throw new Problem('resource_not_found');

    // The rules stand with the content, or else with the entry in the list.
    const { csp, permissions } =
      [_meta, catalog.resources.find((listed) => listed.uri === uri)?._meta]
        .map((meta) => isRecord(meta) && meta.ui)
        .find(isRecord) ?? {};
    const template = {
      html,
      csp: declaredCspSchema.parse(csp),
      permissions: PERMISSIONS.filter((name) => isRecord(permissions) && permissions[name]),
      appsOrigin: this.settings.appsOrigin ?? null,
    };
    this.templates.set(key, template);
    return template;
  }
}
