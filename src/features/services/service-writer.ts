import { Injectable } from '@nestjs/common';
import type { Definition } from '../../engine/state/definition.js';
import type { ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { type ServiceFields, ServiceStore } from '../../engine/state/service-store.js';
import { Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import { ConfigEditor } from '../config-files/config-editor.js';
import { ConfigLoader } from '../config-files/config-loader.js';
import type { DeclaredService } from '../config-files/entry.js';

/** Saves a service where it is kept: in the database, or in the user's config file. */
@Injectable()
export class ServiceWriter {
  constructor(
    private readonly registry: Registry,
    private readonly store: ServiceStore,
    private readonly files: ConfigLoader,
    private readonly editor: ConfigEditor,
    private readonly settings: Settings,
  ) {}

  /** The user's own service of this name. A system service may share it. */
  named(name: string): ServiceRecord | undefined {
    return [...this.registry.services.values()].find(
      (service) => service.name === name && service.source !== 'system' && !service.missingSince,
    );
  }

  isEditable(service: ServiceRecord): boolean {
    return !this.obstacle(service);
  }

  assertAllowed({ transport }: Definition): void {
    if (transport === 'stdio' && !this.settings.allowStdio)
      throw new Problem('stdio_forbidden', {}, 'command');
  }

  /** @returns its id */
  async create(service: DeclaredService, place: 'database' | 'file'): Promise<string> {
    this.assertAllowed(service.definition);
    this.assertNameFree(service.name);
    if (place === 'database') return (await this.store.create(service, service.isEnabled)).id;
    await this.editor.add(service);
    return this.named(service.name)?.id ?? '';
  }

  async update(stored: ServiceRecord, fields: ServiceFields): Promise<void> {
    this.assertEditable(stored);
    this.assertAllowed(fields.definition);
    // An entry that is missing from the file still holds its name, and the bindings that go with it.
    const isTaken = [...this.registry.services.values()].some(
      ({ id, source, name }) => name === fields.name && id !== stored.id && source !== 'system',
    );
    if (fields.name !== stored.name && isTaken)
      throw new Problem('name_taken', { name: fields.name }, 'name');
    await (stored.source === 'file'
      ? this.editor.change(stored, fields)
      : this.store.update(stored.id, fields));
  }

  async delete(stored: ServiceRecord): Promise<void> {
    if (!stored.missingSince) this.assertEditable(stored);
    if (!stored.missingSince && stored.source === 'file') await this.editor.remove(stored.name);
    await this.store.delete(stored.id);
  }

  private assertNameFree(name: string): void {
    if (this.named(name)) throw new Problem('name_taken', { name }, 'name');
  }

  private assertEditable(service: ServiceRecord): void {
    const obstacle = this.obstacle(service);
    if (obstacle) throw obstacle;
  }

  private obstacle({ source, name, missingSince }: ServiceRecord): Problem | undefined {
    const { path, config } = this.files.state;
    if (source === 'database') return undefined;
    if (missingSince) return new Problem('service_disabled');
    if (source === 'system' || name === this.files.script?.name) return new Problem('service_read_only');
    return this.files.isEditable && config ? undefined : new Problem('config_read_only', { path });
  }
}
