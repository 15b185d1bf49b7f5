import { createRequire } from 'node:module';
import { once } from 'es-toolkit/function';
import { attempt } from 'es-toolkit/util';
import type * as HtmlToText from 'html-to-text';
import { limits } from '../../../platform/settings/limits.js';
import { withTimeLimit } from '../../../platform/time-limit.js';
import { minifyJsonIn } from '../../json/json-text.js';

/** A page may follow a short lead, such as its address. */
const LEAD_CHARACTERS = 500;
const PAGE = /(?<=^[ \t\uFEFF]*|[:：] ?)(<\?xml[^>]*>\s*)?<(!doctype html|html[^>]*>\s*<)/im;
/** Markdown may start with a tag too, but seldom also ends with one. */
const FRAGMENT = /^\s*<(head|body|div|main|article|section|table|ul|ol|p|h[1-6])[\s>]/i;

/** The tags between two numbers, which would otherwise run into one. */
const BETWEEN_DIGITS = /(?<=\d)(?:<\/?(?!(?:su[bp]|t[dh])\b)[a-z][^<>]{0,500}>){1,20}(?=\d)/gi;

/**
 * Says the same in fewer bytes: a web page as its text, and JSON without its white space. What takes too long stays as it
 * is, and so does a page that has no text.
 */
export function shrink(text: string): string {
  if (text.length > limits.shrunkCharacters) return text;
  const start = startOfPage(text);
  const convert = start === undefined ? undefined : converter();
  function shrinkPage(toText: (html: string) => string): string | undefined {
    const end = /<\/html>(?![^]*<\/html>)/i.exec(text)?.index ?? text.length;
    const page = toText(text.slice(start, end).replace(BETWEEN_DIGITS, ' $&'));
    return page && text.slice(0, start) + page + text.slice(end + '</html>'.length);
  }
  const [, smaller] = attempt(() =>
    withTimeLimit(limits.shrinkMs, () => (convert ? shrinkPage(convert) : minifyJsonIn(text))),
  );
  return smaller || text;
}

function startOfPage(text: string): number | undefined {
  const head = text.slice(0, LEAD_CHARACTERS);
  const index = PAGE.exec(head)?.index;
  // A page within JSON or a code block is quoted, and stays as it is.
  if (index !== undefined) return /^\s*[[{]|```/.test(head.slice(0, index)) ? undefined : index;
  return FRAGMENT.test(head) && text.trimEnd().endsWith('>') ? 0 : undefined;
}

/** The converter is loaded for the first web page, which most gateways never see. */
const converter = once(() => {
  const { compile } = createRequire(import.meta.url)('html-to-text') as typeof HtmlToText;
  const line = { leadingLineBreaks: 1, trailingLineBreaks: 1 };
  return compile({
    wordwrap: false,
    baseElements: { selectors: [] },
    formatters: {
      altText: ({ attribs }, _, builder) => builder.addInline((attribs as { alt?: string }).alt ?? ''),
    },
    selectors: [
      { selector: 'a', format: 'inline' },
      { selector: 'img', format: 'altText' },
      { selector: 'sup', format: 'inlineSurround', options: { prefix: '^' } },
      ...['del', 's'].map((selector) => ({
        selector,
        format: 'inlineSurround',
        options: { prefix: '~~', suffix: '~~' },
      })),
      ...['td > p', 'td > div'].map((selector) => ({ selector, format: 'inline' })),
      { selector: 'hr', format: 'block' },
      ...['title', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, format: 'paragraph' })),
      ...['tr', 'dt', 'dd', 'option', 'caption', 'figcaption'].map((selector) => ({
        selector,
        format: 'block',
        options: line,
      })),
      ...['td', 'th'].map((selector) => ({
        selector,
        format: 'inlineSurround',
        options: { prefix: '| ', suffix: ' ' },
      })),
    ],
  });
});
