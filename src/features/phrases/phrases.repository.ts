import { Injectable } from '@nestjs/common';
import type { Phrases, ServiceRecord } from '../../engine/state/records.js';
import { parsePhrases } from '../../engine/state/rows.js';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/errors/problem.js';
import { limits } from '../../platform/settings/limits.js';

@Injectable()
export class PhrasesRepository {
  constructor(private readonly database: Database) {}

  /** Changes a service's phrases under a lock, so that `edit` sees every earlier change. @throws Problem */
  change({ id, catalog }: ServiceRecord, edit: (phrases: Phrases) => void): Promise<void> {
    return this.database.change(async (transaction, record) => {
      const [row] = await transaction.$queryRaw<{ phrases: string | null }[]>`
        SELECT phrases FROM services WHERE id = ${id} FOR NO KEY UPDATE`;
      if (!row) throw new Problem('service_not_found');
      const phrases: Phrases = parsePhrases(row.phrases) ?? new Map();
      edit(phrases);
      let kept = [...phrases].filter(([, own]) => own.length);
      // A tool that has gone may return, so its phrases stay until their room is needed.
      if (isTooLarge(kept)) kept = kept.filter(([tool]) => catalog.tools.some(({ name }) => name === tool));
      if (isTooLarge(kept)) throw new Problem('too_many_phrases');
      await record({ serviceIds: [id] });
      await transaction.service.updateMany({
        where: { id },
        data: { phrases: kept.length ? JSON.stringify(kept) : null },
      });
    });
  }
}

const isTooLarge = (pairs: unknown[]): boolean =>
  JSON.stringify(pairs).length > limits.phrases.serviceCharacters;
