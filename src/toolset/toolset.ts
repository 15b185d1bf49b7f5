import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { type BindingRecord, isInUse, type ServiceRecord } from '../store/records.js';

export interface BoundService {
  binding: Omit<BindingRecord, 'id'>;
  service: ServiceRecord;
}

/** Where an exposed name leads. */
export interface Route {
  serviceId: string;
  /** The tool as its service declares it. */
  original: Tool;
}

export interface Toolset {
  tools: Tool[];
  routes: Map<string, Route>;
  /** Equal for toolsets that an endpoint cannot tell apart. */
  fingerprint: string;
}

/**
 * Works out what a node exposes. Names are given over all bindings and tools, in order, before switches and
 * selection apply, so that neither a switch nor a new binding moves a name.
 */
export function compileToolset(bound: BoundService[]): Toolset {
  const taken = new Set<string>();
  const tools: Tool[] = [];
  const routes = new Map<string, Route>();

  for (const { binding, service } of bound) {
    for (const original of service.catalog.tools) {
      let name = original.name;
      for (let count = 1; taken.has(name); count++) {
        name = `${service.name}_${original.name}${count > 1 ? `_${count}` : ''}`;
      }
      taken.add(name);
      const { toolsOff, toolDescriptions = {} } = service.definition;
      if (toolsOff?.includes(original.name)) continue;
      if (!binding.isActive || !isInUse(service) || binding.tools?.includes(original.name) === false)
        continue;
      tools.push({
        ...original,
        name,
        description: Object.hasOwn(toolDescriptions, original.name)
          ? toolDescriptions[original.name]
          : original.description,
      });
      routes.set(name, { serviceId: service.id, original });
    }
  }
  return { tools, routes, fingerprint: hash('sha256', JSON.stringify(tools)) };
}
