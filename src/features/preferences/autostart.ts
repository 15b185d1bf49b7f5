import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { messageOf, Problem } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { packagePath } from '../../platform/settings/product.js';
import { Settings } from '../../platform/settings/settings.js';

const RUN_KEY = String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Run`;

/** Has Windows start its package at each login. The entry is written at each start, since an upgrade may be in another folder. */
@Injectable()
export class Autostart implements OnModuleInit {
  private isOn?: boolean;
  private readonly serially = pLimit(1);

  constructor(
    private readonly settings: Settings,
    private readonly preferences: PreferenceStore,
    private readonly bus: EventBus,
  ) {}

  onModuleInit(): void {
    const follow = (): void =>
      void this.set(this.preferences.current.startsWithWindows).catch((error) => log.warn(messageOf(error)));
    this.bus.on('preferences', follow);
    follow();
  }

  /** @throws Problem if Windows refuses */
  set(isOn: boolean): Promise<void> {
    return this.serially(async () => {
      if (this.settings.package !== 'windows' || isOn === this.isOn) return;
      const isDone = isOn
        ? await this.reg('add', '/f', '/d', this.commandLine)
        : (await this.reg('delete', '/f')) || !(await this.reg('query'));
      if (!isDone) throw new Problem('autostart_refused', {}, 'startsWithWindows');
      this.isOn = isOn;
    });
  }

  /** Each home has an entry of its own. @returns whether the command succeeded */
  private reg(verb: string, ...args: string[]): Promise<boolean> {
    const name = `Switchboard ${createHash('sha256').update(this.settings.home).digest('hex').slice(0, 8)}`;
    return promisify(execFile)('reg.exe', [verb, RUN_KEY, '/v', name, ...args], { windowsHide: true }).then(
      () => true,
      () => false,
    );
  }

  /** The folder is given apart, since cmd would drop the quotes around a program's path that has brackets. */
  private get commandLine(): string {
    const { home, host, port, isHostFixed } = this.settings;
    const flags = `--port ${port}${isHostFixed ? ` --host ${host}` : ''}`;
    return `cmd /c set "SWITCHBOARD_HOME=${home}" && start "Switchboard" /min /d "${packagePath('..')}" Switchboard.cmd start ${flags}`;
  }
}
