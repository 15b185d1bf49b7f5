import {
  type Prompt,
  type Resource,
  type ResourceTemplateType,
  UriTemplate,
} from '@modelcontextprotocol/client';
import { attempt } from 'es-toolkit/util';
import type { ServiceRecord } from '../state/records.js';
import { appUriOf } from './apps.js';
import { Namer } from './names.js';

/** Something at a service, under that service's own name or URI for it. */
export interface Target {
  serviceId: string;
  id: string;
}

const ALIAS = /^[^:]+:\/\/via-(\w{8})\/(.*)$/s;

/**
 * Makes a URI that leads to one service alone. It keeps the scheme, since hosts know an App by `ui://`, and it works
 * for a template too.
 */
const aliasOf = (serviceId: string, uri: string): string =>
  `${/^[a-z][\w+.-]*(?=:)/i.exec(uri)?.[0] ?? 'resource'}://via-${serviceId.slice(0, 8)}/${uri}`;

/**
 * The prompts and resources of a node's services. Where two have the same name or URI, the earlier binding keeps
 * it, and the later gets one that leads to it alone.
 */
export class Library {
  readonly prompts: Prompt[] = [];
  readonly resources: Resource[] = [];
  readonly resourceTemplates: ResourceTemplateType[] = [];
  private readonly promptTargets = new Map<string, Target>();
  /**
   * The service that each URI or template belongs to. Bindings that are switched off count too, so that a switch
   * changes no URI.
   */
  private readonly owners = new Map<string, string>();
  private readonly templates: { template: UriTemplate; serviceId: string }[] = [];
  private readonly offeredIds: string[] = [];

  constructor(bound: { service: ServiceRecord; isOffered: boolean }[]) {
    const namer = new Namer('any');
    for (const { service, isOffered } of bound) {
      const { id: serviceId, catalog } = service;
      const { prompts, resources, resourceTemplates, tools } = catalog;
      const names = namer.nameAll(service.name, prompts);
      const uris = [
        ...resources.map(({ uri }) => uri),
        ...resourceTemplates.map(({ uriTemplate }) => uriTemplate),
        ...tools.flatMap((tool) => appUriOf(tool) ?? []),
      ];
      for (const uri of uris) if (!this.owners.has(uri)) this.owners.set(uri, serviceId);
      if (!isOffered) continue;

      if (uris.length || catalog.hasResources) this.offeredIds.push(serviceId);
      prompts.forEach((prompt, index) => {
        const name = names[index] ?? prompt.name;
        this.prompts.push({ ...prompt, name });
        this.promptTargets.set(name, { serviceId, id: prompt.name });
      });
      for (const resource of resources)
        this.resources.push({ ...resource, uri: this.publicUri(serviceId, resource.uri) });
      for (const template of resourceTemplates) {
        this.resourceTemplates.push({
          ...template,
          uriTemplate: this.publicUri(serviceId, template.uriTemplate),
        });
        // A malformed template matches nothing.
        attempt(() => this.templates.push({ template: new UriTemplate(template.uriTemplate), serviceId }));
      }
    }
  }

  prompt(name: string): Target | undefined {
    return this.promptTargets.get(name);
  }

  /**
   * The services that may have a URI. One that no service lists, such as a link in a result, may be at any that has
   * resources.
   */
  resource(uri: string): Target[] {
    const [, prefix, id = uri] = ALIAS.exec(uri) ?? [];
    const owner = prefix ? undefined : this.ownerOf(uri);
    return this.offeredIds
      .filter((serviceId) => (prefix ? serviceId.startsWith(prefix) : (owner ?? serviceId) === serviceId))
      .map((serviceId) => ({ serviceId, id }));
  }

  /** The URI under which a service's resource is reached through this node. */
  publicUri(serviceId: string, uri: string): string {
    return (this.ownerOf(uri) ?? serviceId) === serviceId ? uri : aliasOf(serviceId, uri);
  }

  private ownerOf(uri: string): string | undefined {
    return (
      this.owners.get(uri) ??
      this.templates.find(({ template }) => attempt(() => template.match(uri))[1])?.serviceId
    );
  }
}
