// What a service says of its own tools.
import { isRecord, type JsonObject } from './json.js';

export interface CatalogTool {
  name: string;
  inputSchema: JsonObject;
  annotations?: unknown;
}

const hintOf = ({ annotations }: CatalogTool, hint: string): unknown =>
  isRecord(annotations) && annotations[hint];

export const onlyReads = (tool: CatalogTool): boolean => hintOf(tool, 'readOnlyHint') === true;

export const saysDestructive = (tool: CatalogTool): boolean =>
  hintOf(tool, 'destructiveHint') === true && !onlyReads(tool);
