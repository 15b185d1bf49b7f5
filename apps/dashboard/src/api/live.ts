import { useEffect, useState } from 'react';
import { parseExactly } from '../../../../src/contracts/exact-json';
import { type GetRoute, refresh } from './client';

const REFRESH_GAP_MS = 300;
const RECONNECT_MS = 1000;
/** The gateway sends a heartbeat every 20 seconds. */
const SILENCE_MS = 45_000;

type FeedEvent =
  | 'nodes'
  | 'services'
  | 'profiles'
  | 'calls'
  | 'history'
  | 'running'
  | 'approvals'
  | 'config'
  | 'conversations'
  | 'lists'
  | 'messages'
  | 'reminders'
  | 'settings'
  | 'users'
  | 'heartbeat';

/** What a node offers depends on the node, its profile and their services. */
const SETUP: FeedEvent[] = ['nodes', 'services', 'profiles'];

/** The events after which a route is read again. `heartbeat` covers what changes with time alone, or has no event. */
const OUTDATED_BY: Partial<Record<GetRoute, FeedEvent[]>> = {
  '/api/approvals': ['approvals', 'nodes', 'heartbeat'],
  '/api/approvals/{id}': ['approvals', 'nodes', 'heartbeat'],
  '/api/attention': SETUP,
  '/api/audit': [...SETUP, 'users', 'approvals', 'heartbeat'],
  '/api/auth': ['users', 'heartbeat'],
  '/api/auth/logins': ['heartbeat'],
  '/api/backup': ['heartbeat'],
  '/api/calls': ['calls', 'running'],
  '/api/channels': ['messages', 'nodes'],
  '/api/channels/{id}': ['messages'],
  '/api/chat-provider': ['settings'],
  '/api/config-file': ['config', 'profiles'],
  '/api/conversations': ['conversations'],
  '/api/conversations/{id}': ['conversations'],
  '/api/heartbeats': ['history', 'heartbeat'],
  '/api/keys': ['users', 'heartbeat'],
  '/api/lists': ['lists', ...SETUP],
  '/api/mcp-servers': SETUP,
  '/api/mcp-servers/names': SETUP,
  '/api/mcp-servers/{id}': SETUP,
  '/api/mcp-servers/{id}/audit': [...SETUP, 'users', 'approvals', 'heartbeat'],
  '/api/mcp-servers/{id}/bindings': SETUP,
  '/api/mcp-servers/{id}/credentials/{serviceId}': SETUP,
  '/api/mcp-servers/{id}/diagnosis': [...SETUP, 'calls', 'settings', 'heartbeat'],
  '/api/mcp-servers/{id}/history': [...SETUP, 'history', 'heartbeat'],
  '/api/mcp-servers/{id}/library': SETUP,
  '/api/mcp-servers/{id}/tools': [...SETUP, 'settings'],
  '/api/mcp-services': [...SETUP, 'config'],
  '/api/mcp-services/{id}': [...SETUP, 'config'],
  '/api/mcp-services/{id}/apps': [...SETUP, 'config'],
  '/api/mcp-services/{id}/apps/template': [...SETUP, 'config'],
  '/api/mcp-services/{id}/phrases': [...SETUP, 'settings'],
  '/api/messages': ['messages', 'nodes'],
  '/api/notebooks': SETUP,
  '/api/notes': ['lists', ...SETUP],
  '/api/profiles': ['profiles', 'nodes'],
  '/api/profiles/{id}': ['profiles', 'nodes'],
  '/api/profiles/{id}/bindings': SETUP,
  '/api/reminders': ['reminders', 'nodes', 'settings'],
  '/api/settings': ['settings'],
  '/api/settings/network': ['settings', 'heartbeat'],
  '/api/stats': ['calls', 'heartbeat'],
  '/api/users': ['users', 'nodes', 'heartbeat'],
  '/api/users/{id}': ['users', 'nodes', 'heartbeat'],
};

const routesOutdatedBy = (event: FeedEvent): GetRoute[] =>
  (Object.keys(OUTDATED_BY) as GetRoute[]).filter((route) => OUTDATED_BY[route]?.includes(event));

const pendingEvents = new Set<FeedEvent>();
let isRefreshing = false;

/** One refresh runs at a time, so a storm of events costs a few requests a second. */
async function refreshSoon(event: FeedEvent): Promise<void> {
  // A forgotten tab would otherwise keep the gateway's database awake.
  if (event === 'heartbeat' && document.hidden) return;
  pendingEvents.add(event);
  if (isRefreshing) return;
  isRefreshing = true;
  while (pendingEvents.size) {
    const routes = [...pendingEvents].flatMap(routesOutdatedBy);
    pendingEvents.clear();
    await Promise.all([refresh(routes), new Promise((resolve) => setTimeout(resolve, REFRESH_GAP_MS))]);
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
      void refresh(['/api/auth']);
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
        void refreshSoon((parseExactly(data) as { event: FeedEvent }).event);
      };
    }
    const catchUp = (): void => void refreshSoon('heartbeat');
    document.addEventListener('visibilitychange', catchUp);
    connect();
    return () => {
      document.removeEventListener('visibilitychange', catchUp);
      hangUp();
    };
  }, []);

  return isLive;
}
