import { withoutMarks } from '../../contracts/marks.js';
import { Problem } from '../../platform/errors/problem.js';
import { maskUrl } from '../../platform/secrets/masking.js';
import type { NodeImportDto } from './bulk.dto.js';
import { readCells } from './sheet.js';

export interface NodeRow {
  line: number;
  name: string;
  address: string;
  description?: string;
  /** Its name. */
  profile?: string;
  variables?: Record<string, string>;
}

interface RowOptions {
  /** Counted from 1, or 0 for none. */
  nameColumn?: number;
  /** Counted from 1. */
  variableColumns?: number[];
  /** Without any profile, a column of that heading is like any other. */
  hasProfiles?: boolean;
}

const ADDRESS = /(?:wss?|https?):\/\//i;
/** Headings are compared without their marks. */
const HEADINGS = {
  address: /address|endpoint|url|地址|接入点|端点|\b(dia chi|diem (cuoi|ket noi|truy cap))\b/i,
  name: /name|名称|名字|设备名|智能体名|^ten\b/i,
  description: /description|note|comment|描述|备注|说明|\b(mo ta|ghi chu)\b/i,
};
const PROFILE_HEADING = /^(profile( name)?|(配置)?方案(名称)?|(ten )?(ho so))$/i;
const ROW_NUMBER_HEADING = /^(#|no\.?|nr\.?|index|序号|行号|s?tt|so thu tu|)$/i;
const MAX_COLUMNS = 100;

/** The index of each, or -1. Without one for the name, each row is looked at by itself. */
interface Columns {
  address: number;
  description: number;
  profile: number;
  name?: number;
}

/**
 * Reads pasted lines, or a table as a spreadsheet saves it: any delimiter, any order of columns, with or without headings.
 */
export async function readNodeRows(
  text: string,
  { nameColumn, variableColumns = [], hasProfiles }: RowOptions = {},
): Promise<Pick<NodeImportDto, 'columns'> & { rows: NodeRow[] }> {
  const all = ADDRESS.test(text) ? await readCells(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')) : [];
  const firstData = all.findIndex(({ cells }) => cells.some((cell) => ADDRESS.test(cell)));
  if (firstData < 0) return { rows: [], columns: [] };
  const headingAt = all
    .slice(0, firstData)
    .findLastIndex(({ cells }) => cells.some((cell) => HEADINGS.address.test(withoutMarks(cell))));
  const headings = all[headingAt]?.cells ?? [];
  const rows = all.slice(headingAt + 1);
  const table = rows.map(({ cells }) => cells).filter((cells) => addressIn(cells) >= 0);
  const profile = hasProfiles ? headings.findIndex((cell) => PROFILE_HEADING.test(withoutMarks(cell))) : -1;
  const columns = chooseColumns(headings.map(withoutMarks), table, profile);
  if (nameColumn !== undefined) columns.name = nameColumn - 1;

  const uses = ['name', 'address', 'description', 'profile'] as const;
  const labels = columns.name === undefined ? [] : headings.length ? headings : (table[0] ?? []);
  const described = labels.slice(0, MAX_COLUMNS).map((label, index) => {
    const use = uses.find((each) => columns[each] === index);
    const variable = use ? undefined : variableFor(headings, index);
    const isTaken = variable !== undefined && variableColumns.includes(index + 1);
    return {
      label: maskUrl(label).slice(0, 40).toWellFormed(),
      use: use ?? (isTaken ? ('variable' as const) : null),
      variable,
    };
  });
  const unfit = variableColumns.find((number) => described[number - 1]?.use !== 'variable');
  if (unfit !== undefined) throw new Problem('column_not_variable', { number: unfit }, 'variableColumns');
  const variablesIn = (cells: string[]): NodeRow['variables'] =>
    variableColumns.length
      ? Object.fromEntries(
          variableColumns.flatMap((number) =>
            cells[number - 1] ? [[described[number - 1]?.variable, cells[number - 1]]] : [],
          ),
        )
      : undefined;
  return {
    rows: rows.map(({ line, cells }) => ({ line, ...pick(cells, columns), variables: variablesIn(cells) })),
    columns: described,
  };
}

/** A column's heading as the name of a variable. One that has none, or repeats another, is named by its number. */
function variableFor(headings: string[], index: number): string {
  const nameOf = (heading = ''): string =>
    heading
      .normalize()
      .replace(/[^\p{L}\d_-]+/gu, '_')
      .replace(/^_|_$/g, '')
      .slice(0, 50);
  const name = nameOf(headings[index]);
  return name && headings.findIndex((each) => nameOf(each) === name) === index ? name : `column${index + 1}`;
}

function addressIn(cells: string[]): number {
  const socket = cells.findIndex((cell) => /^wss?:/i.test(cell));
  return socket < 0 ? cells.findIndex((cell) => ADDRESS.test(cell)) : socket;
}

function chooseColumns(headings: string[], table: string[][], profile: number): Columns {
  const find = (heading: RegExp): number =>
    headings.findIndex((cell, index) => index !== profile && heading.test(cell));
  const [first = []] = table;
  const address = addressIn(first);
  const description = find(HEADINGS.description);
  const named = find(HEADINGS.name);
  const names = table.map((cells) => cells[named]).filter(Boolean);
  // A heading such as "Floor name" is given away by its values.
  if (named >= 0 && new Set(names).size >= names.length * 0.6)
    return { address, description, profile, name: named };
  if (table.some((cells) => addressIn(cells) !== address))
    return { address: find(HEADINGS.address), description, profile, name: named < 0 ? undefined : named };

  // Names differ from each other, which floors and the like do not.
  const candidates = (headings.length ? headings : first).slice(0, MAX_COLUMNS).map((_, index) => {
    const values = table.map((cells) => cells[index] ?? '');
    const isRowNumber =
      ROW_NUMBER_HEADING.test(headings[index] ?? '') && values.every((value) => /^\d*$/.test(value));
    const distinct = new Set(values.filter(Boolean)).size;
    // One name that is missing or repeated must not hand the choice to the row numbers.
    return { index, distinct, rank: isRowNumber ? distinct * 0.6 : distinct };
  });
  const [best] = candidates
    .filter(({ index, distinct }) => distinct > 0 && ![address, description, profile].includes(index))
    .toSorted((a, b) => b.rank - a.rank);
  return { address, description, profile, name: best?.index };
}

function pick(cells: string[], columns: Columns): Omit<NodeRow, 'line'> {
  const address = cells[addressIn(cells)] ?? cells[columns.address] ?? '';
  const others = cells.filter(
    (cell, index) => cell && cell !== address && index !== columns.description && index !== columns.profile,
  );
  // Without a column to say so, a leading number is the row's number and not its name.
  const name =
    columns.name === undefined
      ? (others.find((cell) => !/^\d+$/.test(cell)) ?? others[0])
      : cells[columns.name];
  return {
    name: name === address ? '' : (name ?? ''),
    address,
    description: cells[columns.description] || undefined,
    profile: cells[columns.profile] || undefined,
  };
}
