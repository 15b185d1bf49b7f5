// A signature is a Bloom filter of the grams in some texts. A gram is three or four letters in a row, or one or two Chinese
// characters. Signatures are stored, so a change to how they are made needs a migration that clears them.

/** A gram's width is its number of characters, with a wide one counted as three. */
const WIDTH = { least: 3, most: 4, ofWide: 3 };
const FIRST_WIDE = 0x2e80;
const HASH_BITS = 22;
/** With these two, one absent gram in sixteen seems to be present. */
const BITS_PER_GRAM = 6;
const SEEDS = [0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f];
/** More grams of a long query would cost time, and rule out little more. */
const MAX_QUERY_GRAMS = 24;

/**
 * The parts of a query that stand unbroken in any text that matches it, either before or after `decoded`. Backslashes,
 * quotes, slashes and control characters have further escapes, so they are left out. Letters at the start or after one
 * of those may be the end of an escape, as in `\u5317`, so they are a part by themselves.
 */
const PARTS = /[\w ]+|[^\\"/\p{Cc}]+/gu;

const decoded = (text: string): string =>
  text.replace(/\\+(?:u([\da-fA-F]{4}))?/g, (escape, code?: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : escape,
  );

/** Gives the same for all the cases of a character. Either step alone would leave some apart, such as `ς` and `σ`. */
const folded = (text: string): string => text.toLowerCase().toUpperCase();

export function signatureOf(texts: string[]): Buffer {
  const grams = gramsIn(texts.flatMap((text) => (text.includes('\\u') ? [text, decoded(text)] : text)));
  const signature = Buffer.alloc(Math.ceil((grams.length * BITS_PER_GRAM) / 8) + 1);
  for (const gram of grams)
    for (const seed of SEEDS) {
      const bit = probeOf(gram, seed) % (signature.length * 8);
      signature[bit >> 3] = (signature[bit >> 3] ?? 0) | (1 << (bit & 7));
    }
  return signature;
}

/** If a text mentions `q`, its signature has each of these bits, modulo its size. A very short query has none. */
export function probesOf(q: string): number[] {
  const grams = gramsIn(q.trim().match(PARTS) ?? []).slice(-MAX_QUERY_GRAMS);
  return SEEDS.flatMap((seed) => grams.map((gram) => probeOf(gram, seed)));
}

/** The low bits of a product are the least mixed. */
const probeOf = (gram: number, seed: number): number => Math.imul(gram, seed) >>> 7;

/** The hashes of the grams, each once. This runs for every logged character, and a `Set` would be several times slower. */
function gramsIn(texts: string[]): number[] {
  const seen = new Uint8Array(2 ** HASH_BITS / 8);
  const grams: number[] = [];
  for (const text of texts.map(folded))
    for (let start = 0; start < text.length; start++)
      for (let at = start, width = 0, hash = 0; width < WIDTH.most && at < text.length; at++) {
        const code = text.charCodeAt(at);
        hash = Math.imul(hash ^ (hash >>> 15) ^ code, 0x9e3779b1);
        width += code < FIRST_WIDE ? 1 : WIDTH.ofWide;
        if (width < WIDTH.least) continue;
        const gram = hash >>> (32 - HASH_BITS);
        const byte = seen[gram >> 3] ?? 0;
        if (byte & (1 << (gram & 7))) continue;
        seen[gram >> 3] = byte | (1 << (gram & 7));
        grams.push(gram);
      }
  return grams;
}
