// The blanks of Vietnamese READMEs, which write them with or without marks, as in `điền_key_cua_ban`.
import { uniq } from 'es-toolkit/array';
import { withoutMarks } from '../../../contracts/marks.js';

const LETTER = String.raw`[\w\u00c0-\u01b0\u0300-\u0323\u1ea0-\u1ef9-]`;

/** A pattern for any of the phrases, with each word composed, decomposed or without its marks. */
const anyOf = (phrases: string, gap: string): string =>
  `(?:${phrases
    .replace(/\p{L}+/gu, (word) => `(?:${uniq([word, word.normalize('NFD'), withoutMarks(word)]).join('|')})`)
    .replaceAll(' ', gap)})`;

const FILL_IN = 'điền|dán|nhập|thay';
const YOURS_OR_HERE = 'của bạn|vào đây|ở đây|tại đây';
const KEY = 'key|token|secret|password|mật khẩu|(?:khóa|khoá|mã) (?:api|bí mật|truy cập)';
const VALUE = `${KEY}|khóa|khoá|mã|id|url|email|địa chỉ|đường dẫn|tài khoản|tên đăng nhập`;

const joined = (phrases: string): string => anyOf(phrases, '[_-]');
const spaced = (phrases: string): string => anyOf(phrases, ' ');
const words = (most: number): string => `(?:${LETTER}{1,20} ){0,${most}}`;

/** The phrase has to end the name, since `cua_ban_cong` is a balcony's door. "Dán" needs its mark here, since `dan_key` may be Dan's. */
export const VIETNAMESE_NAME = String.raw`(?<!${LETTER})(?:${LETTER}{1,60}[_-]${joined(YOURS_OR_HERE)}(?:@[\w.-]{1,60})?|(?:${joined('điền|nhập|thay')}|dán)[_-](?:${LETTER}{1,20}[_-])?${joined(KEY)}(?:[_-]${LETTER}{1,40})?)(?!${LETTER})`;

/** The words have to name a value, since "trợ lý của bạn", your assistant, may be a real one. */
export const VIETNAMESE_HINT = `(?:${spaced('hãy |vui lòng ')}?${spaced(FILL_IN)} ${words(2)}${spaced(KEY)}|(?:${spaced(FILL_IN)} )?${words(2)}${spaced(VALUE)} ${words(4)}${spaced(YOURS_OR_HERE)})`;

export const VIETNAMESE_PATH = String.raw`${anyOf('đường dẫn', String.raw`[\\/]`)}|${joined('đường dẫn (?:tới|đến)')}${LETTER}{0,60}`;
