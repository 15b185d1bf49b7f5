import { Injectable } from '@nestjs/common';
import type { JsonObject } from '../../contracts/json.js';
import { Content } from '../../engine/calls/content.js';
import { Registry } from '../../engine/state/registry.js';
import type { Principal } from '../../platform/http/principal.js';
import type { LibraryDto } from './content.dto.js';

/** A node's prompts and resources. */
@Injectable()
export class ContentService {
  constructor(
    private readonly registry: Registry,
    private readonly content: Content,
  ) {}

  list(principal: Principal, nodeId: string): LibraryDto {
    const node = this.registry.visibleNode(principal, nodeId);
    const { prompts, resources, resourceTemplates } = this.content.libraryOf(node);
    return { prompts, resources, resourceTemplates };
  }

  getPrompt(
    principal: Principal,
    nodeId: string,
    body: JsonObject,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.content.getPrompt(this.registry.visibleNode(principal, nodeId), body, { signal });
  }

  readResource(
    principal: Principal,
    nodeId: string,
    body: JsonObject,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.content.readResource(this.registry.visibleNode(principal, nodeId), body, { signal });
  }
}
