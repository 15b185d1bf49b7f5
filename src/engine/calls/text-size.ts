// How much room a text takes in a reply, and where to cut one that takes too much.

/** The places to cut, best first: after a paragraph, a line, a sentence, a clause or a word. */
const BOUNDARIES = [/\n\s*\n/g, /\n/g, /[。！？]|[.!?]\s/g, /[，；、]|[,;]\s?/g, /\s/g];

/** What a text takes up inside a JSON string. */
export const jsonBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2;

/** Gives the same answer as a comparison with `jsonBytes`, but quickly for a very long or very short text. */
export const isWithinBytes = (text: string, maxBytes: number): boolean =>
  text.length <= maxBytes && (text.length * 6 <= maxBytes || jsonBytes(text) <= maxBytes);

/** The longest start of a text that fits, ending at a natural boundary if there is one in its second half. */
export function fittingStart(text: string, maxBytes: number): string {
  const length = fittingLength(text, maxBytes);
  const start = text.slice(0, length);
  if (length === text.length) return start;
  const ends = BOUNDARIES.map((boundary) => [...start.matchAll(boundary)].at(-1)).map((match) =>
    match ? match.index + match[0].length : 0,
  );
  return start.slice(0, ends.find((end) => end > length / 2) ?? length);
}

/** The length of the longest start that fits. It splits no character, and has at least one. */
function fittingLength(text: string, maxBytes: number): number {
  const whole = (length: number): number => length + Number((text.codePointAt(length - 1) ?? 0) > 0xffff);
  let [fitting, most] = [Math.min(text.length, 1), Math.min(text.length, maxBytes)];
  while (fitting < most) {
    const middle = Math.ceil((fitting + most) / 2);
    if (jsonBytes(text.slice(0, whole(middle))) <= maxBytes) fitting = middle;
    else most = middle - 1;
  }
  return whole(fitting);
}
