/** A page may follow a short lead, such as its address. */
const LEAD_CHARACTERS = 500;
const PAGE = /(?<=^[ \t\uFEFF]*|[:：] ?)(<\?xml[^>]*>\s*)?<(!doctype html|html[^>]*>\s*<)/im;
/** Markdown may start with a tag too, but seldom also ends with one. */
const FRAGMENT = /^\s*<(head|body|div|main|article|section|table|ul|ol|p|h[1-6])[\s>]/i;

/** Where a web page starts in a text, if the text is one. */
export function startOfPage(text: string): number | undefined {
  const head = text.slice(0, LEAD_CHARACTERS);
  const index = PAGE.exec(head)?.index;
  // A page within JSON or a code block is quoted, and stays as it is.
  if (index !== undefined) return /^\s*[[{]|```/.test(head.slice(0, index)) ? undefined : index;
  return FRAGMENT.test(head) && text.trimEnd().endsWith('>') ? 0 : undefined;
}
