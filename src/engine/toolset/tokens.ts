/**
 * A rule of thumb: four ASCII characters to a token, and one for each other character. It is not rounded, so the
 * estimates of a text's parts add up to that of the whole.
 */
export function tokensIn(json: string): number {
  const others = json.replace(/[ -~]+/g, '').length;
  return (json.length - others) / 4 + others;
}
