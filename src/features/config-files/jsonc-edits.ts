// Edits of JSON with comments, which leave the rest of the text as it is.
import { applyEdits, findNodeAtLocation, type JSONPath, modify, type Node, parseTree } from 'jsonc-parser';

/** Sets the value at a path, or with `undefined` removes it. */
export function setValue(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const node = nodeAt(text, path);
  if (value === undefined)
    return node ? remove(text, node.parent?.type === 'property' ? node.parent : node) : text;
  // A new key goes first, since the library would put it between the last key and the comment that follows that.
  const hasTrailingComment = /\/[/*]/.test(tailOf(text, nodeAt(text, path.slice(0, -1))));
  return applyEdits(
    text,
    modify(text, path, value, {
      formattingOptions,
      getInsertionIndex: hasTrailingComment ? () => 0 : undefined,
    }),
  );
}

/** Makes a list hold other items, and leaves those that stay where they are, with their comments. */
export function setItems(text: string, path: JSONPath, before: unknown[], after: unknown[]): string {
  let [start, end] = [0, 0];
  const shared = Math.min(before.length, after.length);
  while (start < shared && before[start] === after[start]) start++;
  while (start + end < shared && before.at(-1 - end) === after.at(-1 - end)) end++;

  let result = text;
  for (let at = start; at < shared - end; at++)
    if (before[at] !== after[at]) result = setValue(result, [...path, at], after[at]);
  for (let left = before.length - shared; left > 0; left--)
    result = setValue(result, [...path, shared - end], undefined);
  for (let at = shared - end; at < after.length - end; at++)
    result = applyEdits(result, modify(result, [...path, at], after[at], { isArrayInsertion: true }));
  return result;
}

/** The library's own removal takes the neighbours' comments with it. */
function remove(text: string, node: Node): string {
  const end = endOf(node);
  const isAloneOnLine = /^,?[ \t]*\r?\n/.test(text.slice(end, end + 200));
  const start = isAloneOnLine ? text.slice(0, node.offset).replace(/\r?\n[ \t]*$/, '').length : node.offset;
  const edits = [{ offset: start, length: end - start, content: '' }];

  // The last item has no comma of its own, and takes the one before it.
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, end) ?? (previous && commaAfter(text, endOf(previous)));
  if (comma !== undefined) edits.push({ offset: comma, length: 1, content: '' });
  return applyEdits(text, edits);
}

/** The place of the comma that follows, past white space and comments. */
function commaAfter(text: string, offset: number): number | undefined {
  const gap = /^(?:\s|\/\/.*\n|\/\*[^]*?\*\/)*/.exec(text.slice(offset).replaceAll('\r', ' '))?.[0] ?? '';
  return text[offset + gap.length] === ',' ? offset + gap.length : undefined;
}

export function renameKey(text: string, path: JSONPath, name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key
    ? applyEdits(text, [{ offset: key.offset, length: key.length, content: JSON.stringify(name) }])
    : text;
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text);
  return tree && findNodeAtLocation(tree, path);
}

const endOf = (node: Node): number => node.offset + node.length;

/** What stands between a container's last child and its closing bracket. */
function tailOf(text: string, container: Node | undefined): string {
  const last = container?.children?.at(-1);
  return container && last ? text.slice(endOf(last), endOf(container)) : '';
}
