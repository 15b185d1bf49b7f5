import { isDeepStrictEqual } from 'node:util';

export interface Update<T> {
  /** The records that were created, changed or deleted. */
  ids: string[];
  /** Those of them that existed, as they were. */
  before: T[];
}

/** Rows held in memory, in order of creation. A record that did not change keeps its identity. */
export class Mirror<T extends { id: string; position: number }> extends Map<string, T> {
  private highest = 0;

  /** The records with these ids. An unknown id is skipped. */
  pick(ids: Iterable<string>): T[] {
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }

  /** Takes the records that a read of some ids, or of everything, has found. */
  update(found: T[], askedIds: Iterable<string> = this.keys()): Update<T> {
    const gone = new Set(askedIds);
    for (const { id } of found) gone.delete(id);
    const changed = found.filter((record) => !isDeepStrictEqual(record, this.get(record.id)));
    const ids = [...changed.map(({ id }) => id), ...[...gone].filter((id) => this.has(id))];
    const before = this.pick(ids);
    for (const id of gone) this.delete(id);
    // Rows that two replicas created can arrive in either order.
    let isOutOfOrder = false;
    for (const record of changed) {
      isOutOfOrder ||= record.position !== this.get(record.id)?.position && record.position < this.highest;
      this.highest = Math.max(this.highest, record.position);
      this.set(record.id, record);
    }
    if (isOutOfOrder) this.sort();
    return { ids, before };
  }

  private sort(): void {
    const records = [...this.values()].toSorted((a, b) => a.position - b.position);
    this.clear();
    for (const record of records) this.set(record.id, record);
  }
}
