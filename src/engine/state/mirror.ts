import { isDeepStrictEqual } from 'node:util';

/** Rows held in memory, in order of creation. A record that did not change keeps its identity. */
export class Mirror<T extends { id: string; position: number }> extends Map<string, T> {
  private highest = 0;

  /** Those of these ids that it holds, or all. */
  pick(ids: Iterable<string> = this.keys()): T[] {
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }

  /**
   * Takes what a read of some ids, or of everything, has found.
   * @returns the ids that were created, changed or deleted
   */
  update(found: T[], askedIds: Iterable<string> = this.keys()): string[] {
    const gone = new Set(askedIds);
    for (const { id } of found) gone.delete(id);
    const changed = found.filter((record) => !isDeepStrictEqual(record, this.get(record.id)));
    // Rows that two replicas created can arrive in either order.
    let isOutOfOrder = false;
    for (const record of changed) {
      isOutOfOrder ||= record.position !== this.get(record.id)?.position && record.position < this.highest;
      this.highest = Math.max(this.highest, record.position);
      this.set(record.id, record);
    }
    if (isOutOfOrder) this.sort();
    return [...changed.map(({ id }) => id), ...[...gone].filter((id) => this.delete(id))];
  }

  private sort(): void {
    const records = [...this.values()].toSorted((a, b) => a.position - b.position);
    this.clear();
    for (const record of records) this.set(record.id, record);
  }
}
