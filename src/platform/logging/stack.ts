import { existsSync, readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { fileURLToPath } from 'node:url';
import { LRUCache } from 'lru-cache';

/** Node's own support would hold every map in memory from the start. */
const maps = new LRUCache<string, SourceMap>({
  max: 10,
  ttl: 60_000,
  ttlAutopurge: true,
  memoMethod: (path) => new SourceMap(JSON.parse(readFileSync(path, 'utf8')) as SourceMapPayload),
});

/** An error's stack, with the source file in place of each place in the bundle. */
export function stackOf(error: unknown): string {
  const stack = (error instanceof Error && error.stack) || String(error);
  const here = new URL('.', import.meta.url).href;
  return stack.replace(
    /(file:\S+\/)([\w-]+\.js):(\d+):(\d+)/g,
    (place, folder: string, name: string, line: string, column: string) => {
      const path = folder === here && fileURLToPath(`${here}${name}.map`);
      const origin = path && existsSync(path) && maps.memo(path).findOrigin(Number(line), Number(column));
      return origin && 'fileName' in origin
        ? `${origin.fileName.replace('../', '')}:${origin.lineNumber}:${origin.columnNumber}`
        : place;
    },
  );
}
