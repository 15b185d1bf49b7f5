import { useEffect, useState } from 'react';
import { refresh } from './client';

const REFRESH_GAP_MS = 300;
const RECONNECT_MS = 1000;
/** The gateway sends a heartbeat every 20 seconds. */
const SILENCE_MS = 45_000;

/** The routes whose answers each event outdates. */
const OUTDATES: Record<string, RegExp> = {
  nodes: /mcp-serv|approvals|profiles|users|audit/,
  services: /mcp-serv|profiles\/.*bindings/,
  profiles: /mcp-serv|profiles|config-file/,
  calls: /calls|stats|diagnosis/,
  history: /heartbeats|history/,
  running: /calls/,
  approvals: /approvals/,
  config: /config-file|mcp-services/,
  conversations: /conversations/,
  settings: /settings|alerts|chat-provider|tools|diagnosis/,
  users: /users|keys|auth$|audit/,
  // What changes with time alone, or has no event.
  heartbeat: /heartbeats|history|stats|diagnosis|keys|users|approvals|auth$|logins|audit/,
};

const outdated = new Set<RegExp>();
let isRefreshing = false;

/** One refresh runs at a time, so a storm of events costs a few requests a second. */
async function refreshSoon(routes: RegExp): Promise<void> {
  outdated.add(routes);
  if (isRefreshing) return;
  isRefreshing = true;
  while (outdated.size) {
    const refreshes = [...outdated].map((each) => refresh(each));
    outdated.clear();
    await Promise.all([...refreshes, new Promise((resolve) => setTimeout(resolve, REFRESH_GAP_MS))]);
  }
  isRefreshing = false;
}

/** Keeps the screen current from the live feed. Returns false while the feed is down. */
export function useLiveFeed(): boolean {
  const [isLive, setLive] = useState(true);

  useEffect(() => {
    let socket: WebSocket;
    let timer: number | undefined;
    const after = (ms: number, action: () => void): void => {
      clearTimeout(timer);
      timer = setTimeout(action, ms);
    };
    const hangUp = (): void => {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      clearTimeout(timer);
    };
    const onLoss = (): void => {
      hangUp();
      setLive(false);
      // The cause may be a login that has ended.
      void refresh(/^\/api\/auth$/);
      after(RECONNECT_MS, connect);
    };
    function connect(): void {
      socket = new WebSocket(`${location.origin.replace('http', 'ws')}/api/events`);
      after(SILENCE_MS, onLoss);
      socket.onclose = onLoss;
      socket.onopen = () => {
        setLive(true);
        void refresh();
      };
      socket.onmessage = ({ data }: MessageEvent<string>) => {
        after(SILENCE_MS, onLoss);
        const routes = OUTDATES[(JSON.parse(data) as { event: string }).event];
        if (routes) void refreshSoon(routes);
      };
    }
    connect();
    return hangUp;
  }, []);

  return isLive;
}
