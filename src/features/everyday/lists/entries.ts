// What a list, an item and a note may be, and when two are the same.
import { z } from 'zod';
import { words } from '../../../contracts/vietnamese.js';
import { reason } from '../../../platform/errors/input-reason.js';
import { limits } from '../../../platform/settings/limits.js';
import { storable, withoutInvisible } from '../../../platform/text.js';
import { foldName, foldText, meantBy, spelledAs } from '../fold.js';

const tidy = (text: string): string => storable(withoutInvisible(text)).trim();
const line = z.string().overwrite((text) => tidy(text).replace(/\s+/g, ' ').replace(/。$/, ''));

/** Folding can lengthen a text eighteen times, and an item's key must still fit in an index. */
const item = line
  .min(1)
  .max(limits.itemCharacters)
  .refine((text) => foldText(text).length <= 4 * limits.itemCharacters, reason('That item is too long.'));

export const listNameSchema = line.max(60);
export const itemsSchema = z.array(item).min(1).max(limits.spokenItems);
export const noteTextSchema = z.string().overwrite(tidy).min(1).max(limits.noteCharacters);

/** "Add milk" and "what is on the shopping list" must mean the same list. */
const SHOPPING = /^(shopping|grocery|groceries|default|购物|購物|采购|默认)$/;

/** The key of the shopping list is empty. */
export function listKeyOf(name = ''): string {
  const key = foldName(foldText(name).replace(/^((the|my|our) |我们?的)/, '')).replace(
    /(lists?|的?(清[单單]|列表)|单子?)$/,
    '',
  );
  return SHOPPING.test(key) ? '' : key;
}

const AROUND_A_NAME = words('^danh sách|của (?:tôi|mình)$');
const VIETNAMESE_SHOPPING = words('^(?:mua sắm|mua hàng|mua đồ|đi chợ|(?:đồ )?cần mua|mặc định|)$');

const withoutListWords = (name: string): string => foldText(name).replace(AROUND_A_NAME, '').trim();

/**
 * Gives the name of the known list that is meant, with or without its marks or "danh sách", or else the name as it is.
 * Those words are no part of `listKeyOf`, since its keys are stored.
 * @param mayBeNew is set when adding. One word without marks is then a name of its own, as "Ba" is beside "Bà".
 */
export function listMeantBy(name: string, known: string[], mayBeNew = false): string {
  if (known.some((each) => listKeyOf(each) === listKeyOf(name))) return name;
  const short = withoutListWords(name);
  const find = mayBeNew && !short.includes(' ') ? spelledAs : meantBy;
  const [found, another] = find(listKeyOf(short), known, (each) => listKeyOf(withoutListWords(each)));
  if (found !== undefined && another === undefined) return found;
  return short.search(VIETNAMESE_SHOPPING) < 0 ? name : '';
}
