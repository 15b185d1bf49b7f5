import { Injectable } from '@nestjs/common';
import { compact, uniq } from 'es-toolkit/array';
import type { Translate } from '../../../contracts/language.js';
import { withoutMarks } from '../../../contracts/marks.js';
import { limits } from '../../../platform/settings/limits.js';
import type { EverydayCall } from '../everyday-tool.js';
import { foldText, meantBy, nearMisses } from '../fold.js';
import { listKeyOf } from './entries.js';
import type { ListSummaryDto } from './lists.dto.js';
import { ListsRepository } from './lists.repository.js';
import { inNotebook, type Notebook } from './notebook.js';

const NAMED_LISTS = 10;
const EXPLAINED_MISSES = 5;

const nameOf = (list: string, t: Translate): string =>
  listKeyOf(list) ? t('the list "{list}"', { list }) : t('the shopping list');

/** What the tools for lists do and say. */
@Injectable()
export class SpokenLists {
  constructor(private readonly lists: ListsRepository) {}

  add(call: EverydayCall, items: string[], given = ''): Promise<string> {
    const { t } = call;
    return inNotebook(call, async (notebook) => {
      const name = await this.lists.meantBy(notebook, given, { mayBeNew: true });
      const known = listKeyOf(name) ? await this.lists.lists(notebook) : undefined;
      const { added, present } = await this.lists.add(notebook, name, items);
      const list = nameOf(name, t);
      return t.sentences(
        added.length > 0 && t('Added to {list}: {items}.', { list, items: t.list(added) }),
        present.length > 0 && t('Already on {list}: {items}.', { list, items: t.list(present) }),
        known && !isAmong(known, name) && t.sentences(t('That list is new.'), sayNearLists(name, known, t)),
      );
    });
  }

  remove(call: EverydayCall, items: string[], given = ''): Promise<string> {
    const { t } = call;
    return inNotebook(call, async (notebook) => {
      const name = await this.lists.meantBy(notebook, given);
      const { ticked, missing } = await this.tick(notebook, name, items);
      return t.sentences(
        ticked.length > 0 &&
          t('Taken off {list}: {items}.', { list: nameOf(name, t), items: t.list(ticked) }),
        missing.length > 0 && (await this.sayMissing(notebook, missing, name, t)),
      );
    });
  }

  read(call: EverydayCall, given = ''): Promise<string> {
    const { t } = call;
    return inNotebook(call, async (notebook) => {
      const name = await this.lists.meantBy(notebook, given);
      const known = await this.lists.lists(notebook);
      if (!isAmong(known, name)) return sayUnknown(name, known, t);
      const { count = 0 } = known.find((each) => listKeyOf(each.name) === listKeyOf(name)) ?? {};
      const items = await this.lists.firstOpen(notebook, name, limits.spokenItems);
      const list = nameOf(name, t);
      return t.sentences(
        count
          ? t('On {list}, {count, plural, one {# item} other {# items}}: {items}.', {
              list,
              count,
              items: t.list(items),
            })
          : t('There is nothing on {list}.', { list }),
        count > items.length &&
          t('The other {count} are on the Lists page.', { count: count - items.length }),
        !given && sayOthers(name, known, t),
      );
    });
  }

  /** An item is also taken off by its name with or without marks, if that can mean no other. */
  private async tick(notebook: Notebook, name: string, items: string[]): ReturnType<ListsRepository['tick']> {
    const exact = await this.lists.tick(notebook, name, items);
    if (exact.missing.length === 0) return exact;
    const open = uniq(await this.lists.openKeys(notebook, name));
    const letters = new Set(exact.missing.map((text) => withoutMarks(foldText(text))));
    const alike = open.filter((key) => letters.has(withoutMarks(key)));
    const meant = exact.missing.map((text) => {
      const [key, another] = meantBy(foldText(text), alike, String);
      return another ? undefined : key;
    });
    const keys = compact(meant);
    if (keys.length === 0) return exact;
    const stored = await this.lists.withKeys(notebook, keys);
    const texts = stored.filter(({ list }) => listKeyOf(list) === listKeyOf(name)).map(({ text }) => text);
    const { ticked } = await this.lists.tick(notebook, name, texts);
    const gone = new Set<string | undefined>(ticked.map(foldText));
    return {
      ticked: [...exact.ticked, ...ticked],
      missing: exact.missing.filter((_, index) => !gone.has(meant[index])),
    };
  }

  private async sayMissing(
    notebook: Notebook,
    missing: string[],
    name: string,
    t: Translate,
  ): Promise<string> {
    const known = await this.lists.lists(notebook);
    if (!isAmong(known, name)) return t.sentences(t('Nothing was removed.'), sayUnknown(name, known, t));
    const keys = missing.map(foldText);
    const here = await this.lists.openKeys(notebook, name);
    const nearKeys = uniq(keys.slice(0, EXPLAINED_MISSES).flatMap((key) => nearMisses(key, here)));
    const found = await this.lists.withKeys(notebook, [...nearKeys, ...keys]);
    const near = nearKeys.flatMap((key) => found.find((item) => item.key === key)?.text ?? []);
    const elsewhere = found.find(({ key }) => keys.includes(key));
    return t.sentences(
      t('Not on {list}, so not removed: {items}.', { list: nameOf(name, t), items: t.list(missing) }),
      near.length > 0 && t('Ask whether one of these was meant: {names}.', { names: t.list(near) }),
      elsewhere && t('"{item}" is on {list}.', { item: elsewhere.text, list: nameOf(elsewhere.list, t) }),
    );
  }
}

/** The shopping list exists before anything is on it. */
const isAmong = (known: ListSummaryDto[], name: string): boolean =>
  !listKeyOf(name) || known.some((each) => listKeyOf(each.name) === listKeyOf(name));

const sayUnknown = (name: string, known: ListSummaryDto[], t: Translate): string =>
  t.sentences(
    t('There is no list "{name}".', { name }),
    sayNearLists(name, known, t) || sayOthers(name, known, t),
  );

function sayNearLists(name: string, known: ListSummaryDto[], t: Translate): string {
  const names = new Map(
    known.map((each) => [listKeyOf(each.name) || t('shopping'), each.name || t('shopping')]),
  );
  const near = nearMisses(listKeyOf(name), [...names.keys()]).map((key) => names.get(key) ?? key);
  return near.length ? t('Ask whether one of these was meant: {names}.', { names: t.list(near) }) : '';
}

function sayOthers(name: string, known: ListSummaryDto[], t: Translate): string {
  const others = known.filter((each) => each.count > 0 && listKeyOf(each.name) !== listKeyOf(name));
  const names = others.slice(0, NAMED_LISTS).map((each) => each.name || t('shopping'));
  return names.length ? t('Other lists: {names}.', { names: t.list(names) }) : '';
}
