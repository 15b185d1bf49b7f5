import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { messageOf, Problem } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { packagePath } from '../../platform/settings/product.js';
import { Settings } from '../../platform/settings/settings.js';

const ENTRY = [String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Run`, '/v', 'Switchboard'];

const reg = (verb: string, ...args: string[]): Promise<boolean> =>
  promisify(execFile)('reg.exe', [verb, ...ENTRY, ...args], { windowsHide: true }).then(
    () => true,
    () => false,
  );

/** Has Windows start its package at each login. The entry is written at each start, since an upgrade may be in another folder. */
@Injectable()
export class Autostart implements OnModuleInit {
  private isOn = false;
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
        ? await reg('add', '/f', '/d', this.commandLine)
        : (await reg('delete', '/f')) || !(await reg('query'));
      if (!isDone) throw new Problem('autostart_refused', {}, 'startsWithWindows');
      this.isOn = isOn;
    });
  }

  /** The folder is given apart, since cmd would drop the quotes around a program's path that has brackets. */
  private get commandLine(): string {
    const { host, port, isHostFixed } = this.settings;
    const flags = `--port ${port}${isHostFixed ? ` --host ${host}` : ''}`;
    return `cmd /c start "Switchboard" /min /d "${packagePath('..')}" Switchboard.cmd start ${flags}`;
  }
}
