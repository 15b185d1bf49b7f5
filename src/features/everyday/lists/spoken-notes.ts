import { Injectable } from '@nestjs/common';
import { dateIn } from '../../../platform/calendar.js';
import type { EverydayCall } from '../everyday-tool.js';
import { inNotebook } from './notebook.js';
import { type Note, NotesRepository } from './notes.repository.js';

const SPOKEN_NOTES = 5;

/** What the tools for notes do and say. */
@Injectable()
export class SpokenNotes {
  constructor(private readonly notes: NotesRepository) {}

  save(call: EverydayCall, text: string): Promise<string> {
    const { t } = call;
    return inNotebook(call, async (notebook) => {
      const [note] = await this.notes.add(notebook, [text]);
      return note ? t('Kept as note {id}.', { id: `${note.id}` }) : t('That is a note already.');
    });
  }

  /** Where no word matches, the model gets the newest notes, since it may see a link that the search cannot. */
  find(call: EverydayCall, query: string): Promise<string> {
    const { t, timeZone } = call;
    const lineOf = ({ id, text, savedAt }: Note): string =>
      t('Note {id}, of {date}: {text}', { id: `${id}`, date: dateIn(timeZone, savedAt.getTime()), text });
    return inNotebook(call, async (notebook) => {
      const found = await this.notes.search(notebook, query, SPOKEN_NOTES);
      if (found.length) return found.map(lineOf).join('\n');
      const { items, total } = await this.notes.list(notebook, { q: '', limit: SPOKEN_NOTES, offset: 0 });
      if (total === 0) return t('There are no notes yet.');
      const lead = t.sentences(
        query.trim() && t('No note has those words.'),
        t('The newest of {total}:', { total }),
      );
      return [lead, ...items.map(lineOf)].join('\n');
    });
  }

  forget(call: EverydayCall, id: string): Promise<string> {
    const { t } = call;
    return inNotebook(call, async (notebook) => {
      const { text } = await this.notes.delete(
        notebook,
        id
          .normalize('NFKC')
          .replace(/^(note|笔记|ghi ch[úu]|s[ốo]|#|\s)+/i, '')
          .trim(),
      );
      return t('Forgotten: {text}', { text });
    });
  }
}
