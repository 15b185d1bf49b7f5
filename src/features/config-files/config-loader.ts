import { unwatchFile, watchFile } from 'node:fs';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { mapValues } from 'es-toolkit/object';
import pLimit from 'p-limit';
import { EventBus } from '../../engine/state/event-bus.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import { tidyValue } from '../../engine/upstream/needs/needs.js';
import { UNSYNCED } from '../../engine/upstream/service-store.js';
import { withAudit } from '../../platform/database/audit/context.js';
import type { Recorder } from '../../platform/database/audit/entry.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import type { AddressSource } from '../../platform/database/generated/enums.js';
import { Problem } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { packagePath } from '../../platform/settings/product.js';
import { activeEnvironmentIn, reactivate } from '../../platform/settings/python-environment.js';
import { Settings } from '../../platform/settings/settings.js';
import { applyAddresses } from './apply-addresses.js';
import { applyServices, type Declaration } from './apply-services.js';
import {
  defaultConfigPath,
  envWarningsOf,
  type FileState,
  readConfigText,
  readState,
  versionOf,
} from './config-file.js';
import { type Config, parseAddresses, parseConfig } from './config.js';
import { type DeclaredService, envFileBeside } from './entry.js';
import { GivenConfigVariables } from './given-config-variables.js';
import { addOnService } from './home-assistant-add-on.js';
import { scriptService } from './script.js';

/** Polling sees what file events miss: a replaced file, a file not yet there, a mount in a container. */
const POLL_MS = 500;

/** Applies the shipped file, the user's file, the script and MCP_ENDPOINT. One that is absent or broken changes nothing. */
@Injectable()
export class ConfigLoader implements OnModuleDestroy {
  state: FileState = { path: '', isWritable: false };
  /** Runs the reads and the edits of the file one at a time. */
  readonly serially = pLimit(1);
  script?: DeclaredService;
  /** The given variables, as the file was last read with them. */
  given: Record<string, string> = {};
  private readVersion?: string;
  private readonly reloads = new Batcher('the config file', 0, () => this.serially(() => this.follow()));
  private readonly onFileChange = (): void => this.reloads.schedule();

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly properties: PropertyStore,
    private readonly settings: Settings,
    private readonly ownership: Ownership,
    private readonly lock: DistributedLock,
    private readonly bus: EventBus,
    private readonly variables: GivenConfigVariables,
    private readonly peers: Peers,
  ) {
    peers.subscribe('config-variables', (names) => names && this.reloads.schedule());
  }

  /** One replica's edit would not reach the files of the others. */
  get isEditable(): boolean {
    return this.state.isWritable && this.ownership.isAlone;
  }

  /** A restore runs this again. */
  async start(): Promise<void> {
    this.unwatch();
    const { configFile, script, scriptEnvFile, endpoints, home, supervisorToken } = this.settings;
    const shipped = parseConfig((await readConfigText(packagePath('.agents/.sys.mcp.json'))) ?? '', {
      variables: {},
    });
    const services = [...shipped.services, ...(supervisorToken ? [addOnService(supervisorToken)] : [])];
    await this.apply({ source: 'system', services, isUnreadable: () => false });

    const formerScript = await this.properties.get('script');
    const scriptPath = await this.remember('script', script);
    const envFile = await this.remember('script-env-file', scriptEnvFile);
    this.script = scriptPath ? scriptService(scriptPath, envFile) : undefined;
    const isOtherScript = formerScript && formerScript !== scriptPath;
    await this.rememberPython({ forgetsEarlier: Boolean(isOtherScript) });
    if (isOtherScript) {
      const isUnreadable = (name: string): boolean => name !== scriptService(formerScript).name;
      await asConfig(() => this.apply({ source: 'file', services: [], isUnreadable }));
    }
    // Its author may have changed its tools since the last start.
    const where = { source: 'file', name: this.script?.name } as const;
    if (this.script)
      await this.database.change(({ service }) => service.updateMany({ where, data: UNSYNCED }));

    this.state.path = (await this.remember('config-file', configFile)) ?? defaultConfigPath(home);
    for (const path of this.watched)
      watchFile(path, { interval: POLL_MS, persistent: false }, this.onFileChange);
    await this.serially(() => this.follow());
    if (configFile && !this.state.config && !this.state.error)
      log.warn(`The config file ${configFile} does not exist yet`);

    if (!endpoints) return;
    const declared = parseAddresses([endpoints], 'MCP_ENDPOINT');
    warnOf(declared.problems);
    await asConfig(() => this.apply(undefined, ['environment', declared]));
  }

  async onModuleDestroy(): Promise<void> {
    this.unwatch();
    await this.serially(() => {});
  }

  /** Applies a change that polling has not yet seen, so that an edit never rests on an older file. */
  catchUp(): Promise<void> {
    return this.serially(async () => {
      if ((await versionOf(this.state.path)) !== this.readVersion) await this.follow();
    });
  }

  /** Null takes a value away. */
  async giveVariables(values: Record<string, string | null>): Promise<void> {
    await this.variables.change(mapValues(values, (value) => value && tidyValue(value)));
    await this.serially(() => this.reload());
    await this.peers.publish('config-variables', Object.keys(values));
  }

  /** Reads the user's file and applies it. Call this only inside `serially`. */
  async reload(): Promise<void> {
    this.readVersion = await versionOf(this.state.path);
    this.given = await this.variables.read();
    const state = await readState(this.state.path, this.given);
    if (!state.config && !state.error && (await this.hasDeclarations()))
      Object.assign(state, { error: new Problem('config_missing', { path: state.path }), isWritable: false });
    const { config, error } = (this.state = state);
    if (error) log.warn(`${this.state.path} is not applied: ${error.message}`);
    warnOf(config?.problems ?? []);

    const declared = config?.services ?? [];
    const script =
      this.script && !declared.some(({ name }) => name === this.script?.name) ? [this.script] : [];
    const warnings = [...(config?.warnings ?? []), ...envWarningsOf(state.path, [...script, ...declared])];
    for (const { field, message } of warnings) log.warn(`${field}: ${message}`);
    const isUnreadable = (name: string): boolean =>
      !config ||
      config.problems.some(({ field, code }) => field === name || code === 'config_section_unknown');
    await this.apply(
      { source: 'file', services: [...script, ...declared], isUnreadable },
      config && ['file', config],
    );
    this.bus.emit('config');
  }

  /** For a change that no request has made, even if one notices it. */
  private follow(): Promise<void> {
    return asConfig(() => this.reload());
  }

  /** Whether anything that runs came from the file, and would go with a new one. */
  private async hasDeclarations(): Promise<boolean> {
    const { service, declaredAddress } = this.database;
    const where = { source: 'file' as const, missingSince: null, name: { not: this.script?.name } };
    return Boolean(
      (await service.count({ where })) || (await declaredAddress.count({ where: { source: 'file' } })),
    );
  }

  private unwatch(): void {
    for (const path of this.watched) unwatchFile(path, this.onFileChange);
  }

  private get watched(): string[] {
    return [this.state.path, envFileBeside(this.state.path)];
  }

  private async remember(
    key: 'script' | 'script-env-file' | 'config-file',
    given: string | undefined,
  ): Promise<string | undefined> {
    if (given) await this.properties.set(key, given);
    return given ?? this.properties.get(key);
  }

  /** The owner's programs inherit the gateway's variables, and so find the environment there. */
  private async rememberPython({ forgetsEarlier }: { forgetsEarlier: boolean }): Promise<void> {
    const earlier = (await this.properties.get('python-environment')) ?? '';
    if (!forgetsEarlier) reactivate(process.env, earlier);
    const active = activeEnvironmentIn(process.env);
    // Another replica may have the environment that this machine lacks.
    if (active ? active !== earlier : earlier && forgetsEarlier)
      await this.properties.set('python-environment', active ?? '');
  }

  private async apply(
    declaration?: Declaration,
    addresses?: [AddressSource, Pick<Config, 'addresses' | 'problems'>],
  ): Promise<void> {
    const write = async (transaction: Transaction, record: Recorder): Promise<void> => {
      const applied = declaration && (await applyServices(transaction, this.sealer, declaration));
      const nodeIds = addresses ? await applyAddresses(transaction, this.sealer, ...addresses) : [];
      await record({ serviceIds: applied?.serviceIds, nodeIds: [...(applied?.nodeIds ?? []), ...nodeIds] });
    };
    await this.lock.run('config', () => this.database.change(write));
  }
}

const asConfig = (work: () => Promise<void>): Promise<void> =>
  withAudit({ action: 'config.apply', via: 'file' }, work);

function warnOf(problems: Problem[]): void {
  for (const { field, message } of problems) log.warn(`${field} was left out: ${message}`);
}
