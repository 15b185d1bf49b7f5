import { compile } from 'html-to-text';
import { minifyJsonIn } from '../../json/json-text.js';
import { startOfPage } from './page.js';

/** The tags between two numbers, which would otherwise run into one. */
const BETWEEN_DIGITS = /(?<=\d)(?:<\/?(?!(?:su[bp]|t[dh])\b)[a-z][^<>]{0,500}>){1,20}(?=\d)/gi;

/**
 * Says the same in fewer bytes: a web page as its text, and JSON without its white space. A page that has no text stays
 * as it is. This runs in the sandbox.
 */
export function shrink(text: string): string {
  const start = startOfPage(text);
  if (start === undefined) return minifyJsonIn(text);
  const end = /<\/html>(?![^]*<\/html>)/i.exec(text)?.index ?? text.length;
  const page = toText(text.slice(start, end).replace(BETWEEN_DIGITS, ' $&'));
  return page ? text.slice(0, start) + page + text.slice(end + '</html>'.length) : text;
}

const line = { leadingLineBreaks: 1, trailingLineBreaks: 1 };
const toText = compile({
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
