// A text that is too long for one reply, as the parts that a caller gets one by one.
import { maxBy, uniq } from 'es-toolkit/array';
import type { Translate } from '../../../contracts/language.js';
import { limits } from '../../../platform/settings/limits.js';
import { clip } from '../../../platform/text.js';
import { cutHereText } from '../built-ins/continue-call.js';
import { fittingStart, jsonBytes } from '../text-size.js';
import type { Cursor, Speech } from '../tickets.js';
import { findItems, type Matches } from './find.js';
import { containersOf, type Item, joinItems, splitIntoItems, textBetween } from './items.js';

/** No note under a part is longer, in any language. */
const NOTE_BYTES = 400;

type Reading = Omit<Speech, 'isError'>;

export interface Part {
  text: string;
  /** What remains for the ticket, if this part is not the last. */
  rest?: Reading;
}

/** @param find starts anew, with only the items that match */
export function nextPart(
  reading: Reading,
  { room, ticketId, find }: { room: number; ticketId: string; find?: string },
  t: Translate,
): Part {
  const { text } = reading;
  if (text.length > limits.itemizedCharacters)
    return find ? { text: tooLongToSearch(t) } : cutAnywhere(text, room, ticketId, t);

  const cursor: Cursor = (!find && reading.cursor) || { itemBytes: room - NOTE_BYTES, from: 0, find };
  const all = splitIntoItems(text, cursor.itemBytes);
  const found = cursor.find ? findItems(all, cursor.find) : undefined;
  if (found?.items.length === 0) return { text: nothingFound(t) };

  const left = (found?.items ?? all).slice(cursor.from);
  function write(items: Item[]): string {
    const note = found ? sayMatches(found, sayPlace(items, t), t).trimEnd() : sayPlace(items, t);
    if (items.length < left.length) return joinItems(items) + cutHereText(ticketId, note, t);
    // The parts of prose join to the whole of it.
    const isProse = !found && !items.some(({ text: own, parent }) => parent?.open || /^[[{]/.test(own));
    return joinItems(items) + (isProse ? '' : `\n\n${t('[End]')} ${note}`.trimEnd());
  }
  const items = left.slice(0, countFitting(left, room));
  while (items.length && jsonBytes(write(items)) > room) items.pop();
  // The room has shrunk since the text was divided.
  if (items.length === 0) return nextPart({ text: joinItems(left) }, { room, ticketId }, t);

  const rest = { text, cursor: { ...cursor, from: cursor.from + items.length } };
  return { text: write(items), rest: items.length < left.length ? rest : undefined };
}

function countFitting(items: Item[], room: number): number {
  let bytes = 0;
  const count = items.findIndex(
    (item, index) => (bytes += jsonBytes(textBetween(items[index - 1], item) + item.text)) > room,
  );
  return count < 0 ? items.length : count;
}

function cutAnywhere(text: string, room: number, ticketId: string, t: Translate): Part {
  const note = cutHereText(ticketId, '', t);
  const start = fittingStart(text, room - jsonBytes(note));
  return { text: start + note, rest: { text: text.slice(start.length) } };
}

/** Says which items a part holds, and of how many, in the outermost list in which the part ends. */
function sayPlace(items: Item[], t: Translate): string {
  const last = items.at(-1);
  const containers = last ? containersOf(last) : [];
  const list =
    containers.find(({ open, count }) => open.endsWith('[') && count > 1) ??
    maxBy(containers, ({ count }) => count);
  if (!list) return '';
  const places = items.flatMap((item) =>
    [...containersOf(item), item].filter(({ parent }) => parent === list),
  );
  const numbers = sayNumbers(uniq(places.map(({ number }) => number)));
  const place = t('items {numbers} of {count}.', { numbers, count: list.count });
  return list.name ? `${clip(list.name, 16)}: ${place}` : place;
}

/** As "1-17, 40". */
function sayNumbers(numbers: number[]): string {
  const starts = numbers.filter((number, index) => numbers[index - 1] !== number - 1);
  const ends = numbers.filter((number, index) => numbers[index + 1] !== number + 1);
  const ranges = starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`));
  return (ranges.length > 4 ? [ranges[0], '…', ranges.at(-1)] : ranges).join(', ');
}

const sayMatches = ({ count, isPartial }: Matches, place: string, t: Translate): string =>
  isPartial
    ? t('No full match, and {count} in part. Here: {place}', { count, place })
    : t('{count} found. Here: {place}', { count, place });

const nothingFound = (t: Translate): string =>
  t('Nothing in the result matches. Try other words with the same ticket, or leave "find" out to read on.');

const tooLongToSearch = (t: Translate): string =>
  t(
    'The result is past the {itemizedCharacters} characters that can be searched. Ask the tool for less, or leave "find" out to read on.',
    { itemizedCharacters: limits.itemizedCharacters },
  );
