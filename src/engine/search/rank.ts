/** BM25's k1: how soon further mentions of a term stop adding to a score. */
const SATURATION = 2;

/**
 * Scores by BM25: a term counts for more the fewer documents have it.
 * @param query the weight of each term
 * @param frequency how strongly a document has a term, or 0
 * @returns the documents that have any of the terms, best first, and equals in their given order
 */
export function rank<Document>(
  documents: Document[],
  query: Map<string, number>,
  frequency: (document: Document, term: string) => number,
): { document: Document; score: number }[] {
  const results = documents.map((document) => ({ document, score: 0 }));
  for (const [term, weight] of query) {
    const frequencies = documents.map((document) => frequency(document, term));
    const hits = frequencies.filter(Boolean).length;
    const rarity = Math.log(1 + (documents.length - hits + 0.5) / (hits + 0.5));
    results.forEach((result, index) => {
      const found = frequencies[index] ?? 0;
      result.score += (weight * rarity * found) / (found + SATURATION);
    });
  }
  return results.filter(({ score }) => score > 0).toSorted((a, b) => b.score - a.score);
}
