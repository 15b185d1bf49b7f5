// What MCP Apps adds to a tool's `_meta`.
import type { Tool } from '@modelcontextprotocol/client';
import { isRecord } from '../../contracts/json.js';

const FLAT_URI_KEY = 'ui/resourceUri';

/** The capability by which a client says that it can show Apps. */
export const APPS_EXTENSION = 'io.modelcontextprotocol/ui';
export const appsCapability = { [APPS_EXTENSION]: { mimeTypes: ['text/html;profile=mcp-app'] } };

export function appUriOf({ _meta }: Tool): string | undefined {
  const uri = (isRecord(_meta?.ui) && _meta.ui.resourceUri) || _meta?.[FLAT_URI_KEY];
  return typeof uri === 'string' ? uri : undefined;
}

export const isAppOf = (tools: Tool[], uri: string): boolean => tools.some((tool) => appUriOf(tool) === uri);

/** A tool that does not say who may call it is open to both the model and Apps. */
export function isVisibleTo(caller: 'model' | 'app', { _meta }: Tool): boolean {
  const visibility = isRecord(_meta?.ui) ? _meta.ui.visibility : undefined;
  return !Array.isArray(visibility) || visibility.includes(caller);
}

/** The tool with its App at this URI, in both spellings. */
export const withApp = (tool: Tool, resourceUri: string): Tool => ({
  ...tool,
  _meta: {
    ...tool._meta,
    ui: { ...(isRecord(tool._meta?.ui) && tool._meta.ui), resourceUri },
    [FLAT_URI_KEY]: resourceUri,
  },
});

export function withoutApp(tool: Tool): Tool {
  if (!isRecord(tool._meta)) return tool;
  const { ui, [FLAT_URI_KEY]: uri, ...rest } = tool._meta;
  return { ...tool, _meta: Object.keys(rest).length ? rest : undefined };
}
