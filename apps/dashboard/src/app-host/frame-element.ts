// An App's iframe is made and removed here, and not by React, which would remove it before the App could save anything.
import { type AppBridge, buildAllowAttribute } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { Schemas } from '../api/client';
import { t } from '../language';

const TEARDOWN_MS = 3000;

type Template = Schemas['AppTemplate'];

export function sandboxUrl({ appsOrigin, csp }: Template): string {
  const url = new URL('/app-sandbox', appsOrigin ?? location.origin);
  url.port ||= location.port;
  url.searchParams.set('csp', JSON.stringify(csp));
  return url.href;
}

export function createFrame(template: Template, permissions: Record<string, object>): HTMLIFrameElement {
  const frame = document.createElement('iframe');
  frame.title = t("The tool's App");
  frame.sandbox = `allow-scripts allow-forms${Object.keys(permissions).length ? ' allow-same-origin' : ''}`;
  // `allow` would name the origin that the frame has now, and it has none yet.
  frame.allow = buildAllowAttribute(permissions).replace(
    /(?<=\w)(?=;|$)/g,
    ` ${new URL(sandboxUrl(template)).origin}`,
  );
  frame.style = 'display: block; width: 100%; height: 100%; border: 0; border-radius: inherit';
  return frame;
}

/** Keeps the App alive out of sight until it has answered `ui/resource-teardown`. Only `moveBefore` moves a frame without reloading it. */
export async function removeFrame(frame: HTMLIFrameElement, bridge: AppBridge): Promise<void> {
  if (bridge.getAppVersion()) {
    frame.style.display = 'none';
    document.body.moveBefore?.(frame, null);
    await bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {});
  }
  frame.remove();
  await bridge.close();
}
