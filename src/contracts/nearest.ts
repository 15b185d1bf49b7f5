import { distance } from 'fastest-levenshtein';

const MAX_COMPARED = 100;

/** The names most like this one, best first. One that holds it, or that it holds, goes before any other. */
export function nearestNames(name: string, names: string[], count = 1): string[] {
  const wanted = name.slice(0, MAX_COMPARED).toLowerCase();
  return names
    .map((each) => {
      const known = each.slice(0, MAX_COMPARED).toLowerCase();
      const isRelated = known.includes(wanted) || wanted.includes(known);
      return { each, score: distance(wanted, known) + (isRelated ? 0 : MAX_COMPARED) };
    })
    .toSorted((a, b) => a.score - b.score)
    .slice(0, count)
    .map(({ each }) => each);
}
