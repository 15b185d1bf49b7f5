import { createElement, Fragment, type ReactNode, useSyncExternalStore } from 'react';
import { type Language, LANGUAGES, loadLanguage, translator } from '../../../src/contracts/language';

const STORAGE_KEY = 'switchboard-language';
const CHANGED = 'switchboard-language';

let current: Language = 'en';

/** Translates into the language in use. */
export let t = translator(current);

export const language = (): Language => current;

/** Like `t`, for a message with elements in it. A function among the values renders the tag of its name. */
export function rich(
  message: string,
  values: Record<string, ReactNode | ((children: ReactNode[]) => ReactNode)>,
): ReactNode {
  const compiled = t.compile(message);
  if (typeof compiled === 'string') return compiled;
  return createElement(Fragment, null, ...[compiled.format<ReactNode>(values)].flat());
}

async function showLanguage(next: Language): Promise<void> {
  await loadLanguage(next);
  current = next;
  t = translator(next);
  document.documentElement.lang = t.locale;
  dispatchEvent(new Event(CHANGED));
}

/** Shows the language that was last chosen, or else the first of the browser's that we have. If its catalog does not load, English stays. */
export async function restoreLanguage(): Promise<void> {
  const wanted = [localStorage.getItem(STORAGE_KEY) ?? '', ...navigator.languages].map(
    (tag) => tag.split('-')[0],
  );
  const [best = 'en'] = wanted.flatMap((each) => LANGUAGES.filter((code) => code === each));
  await showLanguage(best).catch(console.error);
}

export async function chooseLanguage(next: Language): Promise<void> {
  await showLanguage(next);
  localStorage.setItem(STORAGE_KEY, next);
}

function subscribe(onChange: () => void): () => void {
  addEventListener(CHANGED, onChange);
  return () => removeEventListener(CHANGED, onChange);
}

export const useLanguage = (): Language => useSyncExternalStore(subscribe, language);
