import { Injectable } from '@nestjs/common';
import { type Changes, changesIn, type Note } from '../database/changes.js';
import { Database } from '../database/database.js';
import { Peers } from './peers.js';

/** Without changes, anything may have changed. */
type Listener = (changes?: Changes) => unknown;

/** Tells the listeners on every replica what `Database.change` has written. */
@Injectable()
export class Announcer {
  private readonly listeners: Listener[] = [];

  constructor(
    database: Database,
    private readonly peers: Peers,
  ) {
    database.onCommit = (changes) => this.announce(changes);
    peers.subscribe('changes', (lines) => this.tell(lines && changesIn(lines.map(noteIn))));
  }

  /** A write waits for the listeners of its own replica, so its answer comes when memory is current. */
  on(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Call this only for a write that cannot go through `Database.change`. */
  async announce(changes: Changes): Promise<void> {
    const lines = Object.entries(changes).flatMap(([table, ids = []]) => ids.map((id) => `${table} ${id}`));
    if (lines.length === 0) return;
    try {
      await Promise.all([this.tell(changes), this.peers.publish('changes', lines)]);
    } catch (error) {
      this.peers.assumeAllStale();
      throw error;
    }
  }

  private tell(changes?: Changes): Promise<unknown> {
    return Promise.all(this.listeners.map((listener) => Promise.resolve(listener(changes))));
  }
}

function noteIn(line: string): Note {
  const space = line.indexOf(' ');
  return [line.slice(0, space), [line.slice(space + 1)]];
}
