import fc from 'fast-check';

export const cuts = fc.array(fc.nat(), { maxLength: 8 });
export const inPieces = (text, places) => {
  const bytes = Buffer.from(text);
  const ends = [...places.map((place) => place % (bytes.length + 1)).toSorted((a, b) => a - b), bytes.length];
  return ends.map((end, n) => bytes.subarray(ends[n - 1] ?? 0, end));
};
export const anyText = fc.string({ unit: 'grapheme' });
export const textFrom = (...units) => fc.string({ unit: fc.constantFrom(...units), size: 'medium' });
