// Splits pasted lines or a CSV file into cells.
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { Problem } from '../../platform/errors/problem.js';
import { limits } from '../../platform/settings/limits.js';
import { createPacer } from '../../platform/time.js';

const PIECE_LENGTH = 8192;

export interface CellRow {
  line: number;
  cells: string[];
}

export async function readCells(text: string): Promise<CellRow[]> {
  // The delimiter is whatever stands beside the first address.
  const [, before, after] = /(?:([,;\t|])[ "]{0,9})?wss?:\/\/[^\s,;"|]*[ "]{0,9}([,;\t|])?/i.exec(text) ?? [];
  const rows: CellRow[] = [];
  const wrongLines: number[] = [];
  let line = 1;
  const parser = parse({
    delimiter: before ?? after ?? '\t',
    relax_column_count: true,
    relax_quotes: true,
    on_record: (record: string[], { lines }) => {
      const cells = record.flatMap(splitTyped).map((cell) => cell.trim().replace(/^"(.*)"$/s, '$1'));
      const hasAddress = cells.some((cell) => /^[^:]{0,9}wss?:/i.test(cell));
      // `# 1 Lobby` is a name where an address follows, but `# old: wss://…` is a line commented out.
      const comment = hasAddress ? /^\s*# (?!\d).*wss?:/i : /^\s*# /;
      const isComment = /^(sep=|```)/.test(cells[0] ?? '') || comment.test(record[0] ?? '');
      if (cells.some(Boolean) && !isComment) {
        rows.push({ line, cells });
        if (!hasAddress) wrongLines.push(line);
      }
      line = lines + 1;
      return null;
    },
  });
  await pipeline(inPieces(text, wrongLines), parser.resume()).catch((error) => {
    throw error instanceof Problem ? error : new Problem('import_open_quote', { line }, 'text');
  });
  return rows;
}

/** Feeds the parser a little at a time, so that calls go on meanwhile and a wrong file is given up early. */
async function* inPieces(text: string, wrongLines: number[]): AsyncIterable<string> {
  const pace = createPacer();
  for (let start = 0, line = 1; start < text.length;) {
    const end = text.indexOf('\n', start + PIECE_LENGTH) + 1 || text.length;
    const piece = text.slice(start, end);
    const lengths = piece.split('\n').map(({ length }) => length);
    const long = lengths.findIndex((length) => length > limits.importLineLength);
    if (long >= 0)
      throw new Problem('import_long_line', { line: line + long, limit: limits.importLineLength }, 'text');
    assertFewErrors(wrongLines);
    yield piece;
    await pace();
    [start, line] = [end, line + lengths.length - 1];
  }
}

/** An answer that named every wrong row of a wrong file would be many times its size. */
export function assertFewErrors(wrongLines: number[]): void {
  if (wrongLines.length > limits.importErrors)
    throw new Problem(
      'import_too_many_errors',
      { limit: limits.importErrors, line: wrongLines[0] ?? 1 },
      'text',
    );
}

/** A typed line, such as `kitchen: wss://…`, has its name and its address in one cell. */
function splitTyped(cell: string): string[] {
  const start = cell.search(/wss?:\/\//i);
  if (start < 0) return [cell];
  const name = cell.slice(0, start).replace(/(?<![\s,;:=|，；："])[\s,;:=|，；："]+$/, '');
  const [, address = '', rest = ''] = /^([^\s,;，；"]*)[\s,;，；"]*(.*)$/s.exec(cell.slice(start)) ?? [];
  return [name, address, rest].filter(Boolean);
}
