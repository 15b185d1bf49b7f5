// Names with their values, one on each line.
import { t } from '../language';

export const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
const PAIR = /^(?:export |set )?["']?([^:=：＝"']+?)["']?\s*[:=：＝]\s*(.*)$/;
/** As a line of a `.env` file or of JSON has it, the quotes are not part of the value. */
const pairOf = (line: string): string[] | undefined =>
  PAIR.exec(line)
    ?.slice(1)
    .map((part) => part.replace(/^(?:"([^"]*)"|'([^']*)'|“([^“”]*)”),?$/, '$1$2$3'));
export const toRecord = (text: string): Record<string, string> =>
  Object.fromEntries(linesOf(text).map((line) => pairOf(line) ?? [line, '']));

export const pairs = (text: string): string | null =>
  linesOf(text).every(pairOf) ? null : t('Each line needs a name and a value.');
