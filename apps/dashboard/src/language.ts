import { useSyncExternalStore } from 'react';

export type Language = 'en' | 'zh';

const STORAGE_KEY = 'switchboard-language';
const CHANGED = 'switchboard-language';

let current: Language = (localStorage.getItem(STORAGE_KEY) ?? navigator.language).startsWith('zh')
  ? 'zh'
  : 'en';

export const language = (): Language => current;
export const locale = (): string => (current === 'zh' ? 'zh-CN' : 'en');
document.documentElement.lang = locale();

/** Both languages stand side by side where a text is used, so neither can be missing or fall behind. */
export const t = (english: string, chinese: string): string => (current === 'zh' ? chinese : english);

/** For English only: `count(2, 'tool')` is "2 tools". */
export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

export function switchLanguage(): void {
  current = current === 'zh' ? 'en' : 'zh';
  localStorage.setItem(STORAGE_KEY, current);
  document.documentElement.lang = locale();
  dispatchEvent(new Event(CHANGED));
}

function subscribe(onChange: () => void): () => void {
  addEventListener(CHANGED, onChange);
  return () => removeEventListener(CHANGED, onChange);
}

export const useLanguage = (): Language => useSyncExternalStore(subscribe, language);
