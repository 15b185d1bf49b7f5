import { useComputedColorScheme } from '@mantine/core';
import {
  AppBridge,
  buildAllowAttribute,
  PostMessageTransport,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { locale, t } from '../language';
import { confirm } from '../parts/dialogs';
import type { AppProps } from './app-props';

const MAX_HEIGHT = 1600;

type Template = Schemas['AppTemplate'];
type ToolResult = Parameters<AppBridge['sendToolResult']>[0];

export default function AppFrame({
  nodeId,
  app,
  input,
  isPartial,
  result,
  onContext,
  template,
  granted,
}: AppProps & { template: Template; granted: Template['permissions'] }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const [bridge, setBridge] = useState<AppBridge>();
  const [height, setHeight] = useState(160);
  const theme = useComputedColorScheme();
  const permissions = Object.fromEntries(granted.map((name) => [name, {}]));
  const tellModel = useEffectEvent(onContext);

  // Once for each frame: an App that must change starts again under a new key.
  const connect = useEffectEvent((iframe: HTMLIFrameElement): AppBridge => {
    // It gets no client, which it would use unchecked. Each call goes to the gateway, which decides.
    const host = new AppBridge(
      null,
      { name: 'switchboard', version: '1' },
      { serverTools: {}, openLinks: {}, updateModelContext: { text: {} } },
      { hostContext: { theme, locale: locale(), displayMode: 'inline' } },
    );
    host.oncalltool = async ({ name, arguments: args }, { mcpReq: { signal } }) =>
      (await dataOf(
        api.POST('/api/mcp-servers/{id}/apps/{serviceId}/call', {
          params: { path: { id: nodeId, serviceId: app.serviceId } },
          body: { name, arguments: args },
          signal,
        }),
      )) as ToolResult;
    host.onopenlink = async ({ url }) => ({ isError: !offerLink(url) });
    host.onupdatemodelcontext = async ({ content = [], structuredContent }) => {
      tellModel(
        [
          ...content.flatMap((item) => (item.type === 'text' ? item.text : [])),
          JSON.stringify(structuredContent) ?? '',
        ]
          .join('\n')
          .trim(),
      );
      return {};
    };
    host.addEventListener(
      'sizechange',
      (size) => size.height && setHeight(Math.min(size.height, MAX_HEIGHT)),
    );
    // A second one would come from a proxy that the App has reloaded under a policy of its own choosing.
    let isSent = false;
    host.addEventListener('sandboxready', () => {
      if (!isSent) void host.sendSandboxResourceReady({ html: template.html, permissions });
      isSent = true;
    });
    host.addEventListener('initialized', () => setBridge(host));

    const inner = iframe.contentWindow as Window;
    void host.connect(new PostMessageTransport(inner, inner)).then(() => (iframe.src = sandboxUrl(template)));
    return host;
  });

  useEffect(() => {
    const host = connect(frame.current as HTMLIFrameElement);
    return () => void host.close();
  }, []);

  const inputJson = JSON.stringify(input);
  useEffect(() => {
    const params = { arguments: JSON.parse(inputJson) as typeof input };
    void (isPartial ? bridge?.sendToolInputPartial(params) : bridge?.sendToolInput(params));
  }, [bridge, inputJson, isPartial]);

  const resultJson = JSON.stringify(result);
  useEffect(() => {
    if (resultJson) void bridge?.sendToolResult(JSON.parse(resultJson) as ToolResult);
  }, [bridge, resultJson]);

  useEffect(() => {
    bridge?.setHostContext({ theme, locale: locale(), displayMode: 'inline' });
  }, [bridge, theme]);

  // `allow` would name the origin that the frame has now, and it has none yet.
  const allow = buildAllowAttribute(permissions).replace(
    /(?<=\w)(?=;|$)/g,
    ` ${new URL(sandboxUrl(template)).origin}`,
  );
  return (
    <iframe
      ref={frame}
      title={t("The tool's App", '工具的 App')}
      sandbox={`allow-scripts allow-forms${granted.length ? ' allow-same-origin' : ''}`}
      allow={allow}
      style={{
        height,
        width: '100%',
        boxSizing: 'content-box',
        border: 0,
        borderRadius: 8,
        outline: '1px solid var(--mantine-color-default-border)',
      }}
    />
  );
}

function sandboxUrl({ appsOrigin, csp }: Template): string {
  const url = new URL('/app-sandbox', appsOrigin ?? location.origin);
  url.port ||= location.port;
  url.searchParams.set('csp', JSON.stringify(csp));
  return url.href;
}

function offerLink(url: string): boolean {
  if (!/^https?:\/\//i.test(url)) return false;
  confirm(t('Open this link?', '打开这个链接？'), url, t('Open', '打开'), async () =>
    open(url, '_blank', 'noopener,noreferrer'),
  );
  return true;
}
