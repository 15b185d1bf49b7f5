import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { omitBy, pickBy } from 'es-toolkit/object';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { countJsonValues } from '../../contracts/json.js';
import { OwnerStore } from '../../engine/state/owner-store.js';
import type { Definition, ServiceFields } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { assertShareable, type User, userOf } from '../../engine/state/sharing.js';
import { maskDefinition } from '../../engine/upstream/definition.js';
import { driverOf, httpTargetOf } from '../../engine/upstream/driver.js';
import { assertNoCredentials, reachesNewHost } from '../../engine/upstream/moved-secrets.js';
import { fillNeeds, blankTextOf, type Values } from '../../engine/upstream/needs/needs.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Problem } from '../../platform/errors/problem.js';
import { assertAdmin, type Principal } from '../../platform/http/principal.js';
import { redactDeep } from '../../platform/secrets/redaction.js';
import { limits } from '../../platform/settings/limits.js';
import { Settings } from '../../platform/settings/settings.js';
import { ConfigEditor } from '../config-files/config-editor.js';
import { ConfigLoader } from '../config-files/config-loader.js';
import type { DeclaredService } from '../config-files/entry.js';
import { ServicesRepository, type StoredService } from './services.repository.js';
import { assertStepsExist } from './steps.js';

/** A shorter value would be found by chance. */
const MIN_GIVEN_LENGTH = 6;

type Place = 'database' | 'file';

/** The config file is the first admin's, whichever admin writes to it. @throws Problem */
function ownerIdIn(place: Place, principal: Principal): string {
  if (place === 'database') return principal.userId;
  assertAdmin(principal, 'source');
  return FIRST_ADMIN_ID;
}

/** Settings are stored sealed, where the cap on a member's storage sees only their length. @throws Problem */
function assertFewValues(definition: Definition, stored?: Definition): void {
  const [count = 0, before = 0] = [definition, stored].map((each) =>
    countJsonValues(JSON.stringify(each ?? null)),
  );
  if (count > limits.definitionValues && before <= limits.definitionValues)
    throw new Problem('definition_too_large', { limit: limits.definitionValues });
}

/** Saves a service where it is kept: in the database, or in the user's config file. */
@Injectable()
export class ServiceWriter {
  constructor(
    private readonly repository: ServicesRepository,
    private readonly files: ConfigLoader,
    private readonly editor: ConfigEditor,
    private readonly settings: Settings,
    private readonly lock: DistributedLock,
    private readonly owners: OwnerStore,
    private readonly registry: Registry,
  ) {}

  /**
   * Call `create`, `update` and `delete` only inside this, together with the reads that they rest on. A definition is
   * written whole, and no index keeps a name from being in both the file and the database.
   */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.lock.run('services', async () => {
      await this.files.catchUp();
      return work();
    });
  }

  /** Finds the service whose name conflicts with a new one's. A service that is missing from its file does not count. */
  async named(principal: Principal, name: string, place: Place): Promise<StoredService | undefined> {
    return (await this.repository.named(principal, ownerIdIn(place, principal), name)).find(
      ({ missingSince }) => !missingSince,
    );
  }

  /** Gives the definition with its secrets masked. A variable that was given in the dashboard shows as its reference, wherever it stands. */
  shown({ source, definition }: StoredService): Definition {
    const given =
      source === 'file'
        ? Object.entries(this.files.given).filter(([, value]) => value.length >= MIN_GIVEN_LENGTH)
        : [];
    // A URL's origin is left alone, so that the result is still a URL.
    const hide = (text: string): string =>
      given.reduce(
        (rest, [name, value]) =>
          rest.replace(
            /^(https?:\/\/[^/]*)?(.*)$/s,
            (_, origin = '', tail: string) => origin + tail.replaceAll(value, () => `\${${name}}`),
          ),
        text,
      );
    return redactDeep(maskDefinition(definition), hide);
  }

  isEditable(service: StoredService): boolean {
    return !this.whyReadOnly(service);
  }

  assertAllowed(definition: Definition, owner: User): void {
    if (!driverOf(definition).runsProgram) return;
    if (owner.role !== 'admin') throw new Problem('program_forbidden', {}, 'command');
    if (!this.settings.allowStdio) throw new Problem('stdio_forbidden', {}, 'command');
  }

  /** The definition as it would run once it is saved. @throws Problem */
  async asSaved(definition: Definition, place: Place, stored?: StoredService): Promise<Definition> {
    if (stored) await this.assertSecretsStay(stored, definition);
    const isInFile = stored ? stored.source === 'file' && this.isEditable(stored) : place === 'file';
    return isInFile ? this.editor.preview(definition, stored) : definition;
  }

  /** The value of a config file's variable is stored sealed, apart from the file. Any other value goes into the definition. */
  async giveValues(principal: Principal, stored: StoredService, values: Values): Promise<void> {
    // This validates each value in its place, even those that are stored as variables.
    fillNeeds(stored.definition, values);
    const isOfFile = (_: unknown, id: string): boolean =>
      stored.source === 'file' && Boolean(stored.definition.unsetVariables?.includes(id));
    const others = omitBy(values, isOfFile) as Values;
    if (stored.source === 'file') this.assertWrittenInFile(stored, Object.keys(others));
    const definition = fillNeeds(stored.definition, others);
    if (definition !== stored.definition) await this.update(principal, stored, { ...stored, definition });
    const variables = pickBy(values, (value, id) => Boolean(value) && isOfFile(value, id)) as Values;
    if (Object.keys(variables).length) await this.files.giveVariables(variables);
  }

  /** @returns its id */
  async create(principal: Principal, service: DeclaredService, place: Place): Promise<string> {
    const { name } = service;
    this.assertAllowed(service.definition, userOf(principal));
    assertFewValues(service.definition);
    assertStepsExist(service, undefined, userOf(principal), this.registry);
    if (await this.named(principal, name, place)) throw new Problem('name_taken', { name }, 'name');
    (await this.owners.quotaOf('services', principal.userId)).take();
    if (place === 'database') return this.repository.create(principal.userId, service, service.isEnabled);
    await this.editor.add(service);
    return (await this.named(principal, name, place))?.id ?? '';
  }

  async update(principal: Principal, stored: StoredService, fields: ServiceFields): Promise<void> {
    const { name } = fields;
    this.assertEditable(stored);
    this.assertAllowed(fields.definition, stored.owner);
    assertFewValues(fields.definition, stored.definition);
    assertStepsExist(fields, stored, stored.owner, this.registry);
    if (stored.isShared || this.registry.profilesBoundTo([stored.id]).some(({ isShared }) => isShared))
      assertShareable(fields);
    // An entry that is missing from the file still holds its name, and the bindings that go with it.
    if (name !== stored.name && (await this.repository.named(principal, stored.owner.id, name)).length)
      throw new Problem('name_taken', { name }, 'name');
    await this.assertSecretsStay(stored, fields.definition);
    await (stored.source === 'file'
      ? this.editor.change(stored, fields)
      : this.repository.update(stored, fields));
  }

  async delete(stored: StoredService): Promise<void> {
    if (!stored.missingSince) this.assertEditable(stored);
    if (!stored.missingSince && stored.source === 'file') await this.editor.remove(stored.name);
    await this.repository.delete(stored.id);
  }

  /** The secrets that stand outside its definition must not follow a service to another host either. */
  private async assertSecretsStay(stored: StoredService, definition: Definition): Promise<void> {
    if (!(await reachesNewHost(stored, definition))) return;
    assertNoCredentials(this.registry.nodes.values(), stored.id);
    if (stored.source !== 'file' || !this.isEditable(stored)) return;
    // An entry can get a key from another program's field, such as `env_http_headers`, which an edit leaves in place.
    const [given, saved] = [definition, await this.editor.preview(definition, stored)].map(httpTargetOf);
    const field = (['headers', 'auth'] as const).find(
      (each) =>
        !/\$/.test(JSON.stringify(given?.[each] ?? null)) && !isDeepStrictEqual(given?.[each], saved?.[each]),
    );
    if (field) throw new Problem('entry_secret_moved', { path: this.files.state.path }, field);
  }

  /** A blank that comes from a variable's value cannot be filled in the file, since the key would replace the reference. */
  private assertWrittenInFile({ name, definition }: StoredService, needIds: string[]): void {
    const written = JSON.stringify(
      this.files.state.config?.entries.find((entry) => entry.name === name) ?? null,
    );
    if (needIds.some((id) => !written.includes(JSON.stringify(blankTextOf(definition, id)).slice(1, -1))))
      throw new Problem('placeholder_in_variable');
  }

  private assertEditable(service: StoredService): void {
    const problem = this.whyReadOnly(service);
    if (problem) throw problem;
  }

  private whyReadOnly({ source, name, missingSince }: StoredService): Problem | undefined {
    const { path, config } = this.files.state;
    if (source === 'database') return undefined;
    if (missingSince) return new Problem('service_disabled');
    if (source === 'system' || name === this.files.script?.name) return new Problem('service_read_only');
    if (config?.services.some((each) => each.name === name && each.isDerived))
      return new Problem('service_derived', { path });
    if (this.files.state.error?.code === 'config_missing') return this.files.state.error;
    return this.files.isEditable && config ? undefined : new Problem('config_read_only', { path });
  }
}
