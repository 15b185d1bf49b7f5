import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Settings } from '../settings/settings.js';
import { PropertyStore } from './property-store.js';

const BEAT_MS = 10_000;

/** Remembers when the gateway last ran, so that the time after a crash is not counted as time connected. */
@Injectable()
export class LastAlive {
  constructor(
    private readonly properties: PropertyStore,
    private readonly settings: Settings,
  ) {}

  /** Starts keeping the time. @returns when the previous process was last known to run */
  async takeOver(): Promise<Date> {
    // A file's time stamp lets an idle embedded database stay unwritten.
    const file = this.settings.databaseUrl ? undefined : join(this.settings.home, 'alive');
    const before = file
      ? await stat(file).then(
          ({ mtimeMs }) => mtimeMs,
          () => 0,
        )
      : Number((await this.properties.get('alive')) ?? 0);
    const beat = (): Promise<void> =>
      file ? writeFile(file, '') : this.properties.set('alive', `${Date.now()}`);
    setInterval(() => void beat().catch(() => {}), BEAT_MS).unref();
    return new Date(before);
  }
}
