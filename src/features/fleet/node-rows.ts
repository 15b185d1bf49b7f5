import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { Problem } from '../../platform/errors/problem.js';
import { limits } from '../../platform/settings/limits.js';
import { createPacer } from '../../platform/time.js';

export interface NodeRow {
  line: number;
  name: string;
  address: string;
  description?: string;
}

const ADDRESS = /(?:wss?|https?):\/\//i;
const PIECE_LENGTH = 8192;
const HEADINGS = {
  address: /address|endpoint|url|地址|接入点|端点/i,
  name: /name|名称|名字|设备名|智能体名/i,
  description: /description|note|comment|描述|备注|说明/i,
};
interface CellRow {
  line: number;
  cells: string[];
}

type Columns = Record<keyof typeof HEADINGS, number>;

/** Reads pasted lines, or a table as a spreadsheet saves it: any delimiter, any order of columns, with or without headings. */
export async function readNodeRows(text: string): Promise<NodeRow[]> {
  if (!ADDRESS.test(text)) return [];
  const rows = await readCells(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
  const firstData = rows.findIndex(({ cells }) => cells.some((cell) => ADDRESS.test(cell)));
  if (firstData < 0) return [];
  const headingAt = rows
    .slice(0, firstData)
    .findLastIndex(({ cells }) => cells.some((cell) => HEADINGS.address.test(cell)));
  const headings = rows[headingAt]?.cells ?? [];
  const find = (heading: RegExp): number => headings.findIndex((cell) => heading.test(cell));
  const columns = {
    address: find(HEADINGS.address),
    name: find(HEADINGS.name),
    description: find(HEADINGS.description),
  };
  return rows.slice(headingAt + 1).map(({ line, cells }) => ({ line, ...pick(cells, columns) }));
}

function pick(cells: string[], columns: Columns): Omit<NodeRow, 'line'> {
  const address =
    cells.find((cell) => /^wss?:/i.test(cell)) ??
    cells.find((cell) => ADDRESS.test(cell)) ??
    cells[columns.address] ??
    '';
  const others = cells.filter((cell, index) => cell && cell !== address && index !== columns.description);
  // Without a heading to say so, a leading number is the row's number and not its name.
  const name =
    columns.name >= 0 ? cells[columns.name] : (others.find((cell) => !/^\d+$/.test(cell)) ?? others[0]);
  return {
    name: name === address ? '' : (name ?? ''),
    address,
    description: cells[columns.description] || undefined,
  };
}

async function readCells(text: string): Promise<CellRow[]> {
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
      if (cells.some(Boolean) && !/^(# |sep=|```)/.test(cells[0] ?? '')) {
        rows.push({ line, cells });
        if (!cells.some((cell) => /^[^:]{0,9}wss?:/i.test(cell))) wrongLines.push(line);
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
