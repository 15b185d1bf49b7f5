import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { Definition, ServiceFields } from '../../engine/state/records.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import { Problem } from '../../platform/errors/problem.js';
import { contextOf, isWritable, readConfigText, writeConfigText } from './config-file.js';
import { ConfigLoader } from './config-loader.js';
import { type Config, parseConfig, type RawEntry } from './config.js';
import { addEntry, changeEntry, fieldsOf, removeEntry, renameEntry } from './edits.js';
import type { DeclaredService, ReadingContext } from './entry.js';

const NEW_FILE = '{\n  "mcpServers": {}\n}\n';

/** Edits the user's file, and only the file. The edit is then applied like any other change to it. */
@Injectable()
export class ConfigEditor {
  constructor(
    private readonly files: ConfigLoader,
    private readonly ownership: Ownership,
  ) {}

  add(service: DeclaredService): Promise<void> {
    return this.edit(service.name, (text, { section = [], entries }, { variables }) => {
      if (entries.some(({ name }) => name === service.name))
        throw new Problem('name_taken', { name: service.name }, 'name');
      return addEntry(text, section, service, variables);
    });
  }

  /** A rename is a step of its own, so that it is recognised as one and the bindings stay. */
  async change(
    before: ServiceFields,
    after: ServiceFields & Pick<DeclaredService, 'written'>,
  ): Promise<void> {
    await this.edit(before.name, (text, config, { variables }) =>
      changeEntry(
        text,
        entryOf(config, before.name),
        fieldsOf(before),
        fieldsOf(after),
        variables,
        after.written,
      ),
    );
    if (after.name !== before.name)
      await this.edit(after.name, (text, config) =>
        renameEntry(text, entryOf(config, before.name), after.name),
      );
  }

  remove(name: string): Promise<void> {
    return this.edit(name, (text, config) => removeEntry(text, entryOf(config, name)));
  }

  /**
   * The definition that the file would give after `add`, or after `change` of a stored service: with its variables
   * filled in, its folder and its `.env`. Only that folder is made, since a program would start there.
   * @throws Problem
   */
  async preview(definition: Definition, before?: ServiceFields): Promise<Definition> {
    if (this.files.isEditable) await mkdir(dirname(this.files.state.path), { recursive: true });
    const context = contextOf(this.files.state.path, this.files.given);
    const text = (before && (await readConfigText(this.files.state.path))) ?? NEW_FILE;
    const after = { name: 'service', description: '', isEnabled: true, ...before, definition };
    const { services, problems } = parseConfig(
      before
        ? changeEntry(
            text,
            entryOf(parseConfig(text, context), before.name),
            fieldsOf(before),
            fieldsOf(after),
            context.variables,
          )
        : addEntry(text, ['mcpServers'], after, context.variables),
      context,
    );
    const problem = problems.find(({ field }) => field === after.name);
    if (problem) throw new Problem(problem.code, problem.params);
    return services.find(({ name }) => name === after.name)?.definition ?? definition;
  }

  /** An edit that would leave the named entry unreadable is refused. */
  private edit(
    name: string,
    change: (text: string, config: Config, context: ReadingContext) => string,
  ): Promise<void> {
    return this.files.serially(async () => {
      const { path } = this.files.state;
      const context = contextOf(path, this.files.given);
      const stored = await readConfigText(path);
      if (stored === undefined && this.files.state.error) throw this.files.state.error;
      const config = parseConfig(stored ?? NEW_FILE, context);
      if (!config.section || !this.ownership.isAlone || !(await isWritable(path)))
        throw new Problem('config_read_only', { path });

      const text = change(stored ?? NEW_FILE, config, context);
      const problem = parseConfig(text, context).problems.find(({ field }) => field === name);
      if (problem) throw new Problem(problem.code, problem.params);
      await writeConfigText(path, text, stored === undefined);
      await this.files.reload();
    });
  }
}

function entryOf({ entries }: Config, name: string): RawEntry {
  const entry = entries.find((each) => each.name === name);
  if (!entry) throw new Problem('changed_meanwhile');
  return entry;
}
