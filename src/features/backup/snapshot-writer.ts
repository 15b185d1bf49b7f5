import { hash } from 'node:crypto';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Announcer } from '../../platform/cluster/announcer.js';
import { Batcher } from '../../platform/database/batcher.js';
import { readConfiguration } from '../../platform/database/configuration.js';
import { Database } from '../../platform/database/database.js';
import { markSnapshot, writeSnapshot } from '../../platform/database/snapshot.js';
import { TABLES } from '../../platform/database/tables.js';
import { logError } from '../../platform/logging/log.js';
import { Settings } from '../../platform/settings/settings.js';

const DELAY_MS = 1000;

/** On the embedded database, writes the snapshot soon after each change. */
@Injectable()
export class SnapshotWriter implements OnModuleInit, OnApplicationShutdown {
  private readonly batcher = new Batcher('the snapshot', DELAY_MS, () => this.save());
  private written?: string;
  private changes = 0;

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly announcer: Announcer,
  ) {}

  /** A start may have migrated the database, which counts as a change. */
  onModuleInit(): void {
    if (this.settings.databaseUrl) return;
    this.announcer.on((changes) => TABLES.some(({ name }) => changes?.[name]) && this.onChange());
    this.onChange();
  }

  async onApplicationShutdown(): Promise<void> {
    if (!this.settings.databaseUrl) await this.flush();
  }

  /** @returns whether the snapshot is now current */
  flush(): Promise<boolean> {
    return this.batcher.flush();
  }

  private onChange(): void {
    this.changes++;
    this.batcher.schedule();
    try {
      markSnapshot(this.settings.home, false);
    } catch (error) {
      // The change is committed already, so this must not fail it.
      logError("Removing the snapshot's mark", error);
    }
  }

  private async save(): Promise<void> {
    const { changes } = this;
    const configuration = await readConfiguration(this.database.pool);
    const digest = hash('sha256', JSON.stringify(configuration));
    if (digest !== this.written) await writeSnapshot(this.settings.home, this.database.pool, configuration);
    this.written = digest;
    markSnapshot(this.settings.home, changes === this.changes);
  }
}
