import { isRecord, parseJson } from '../../contracts/json.js';
import { sayFault } from '../../contracts/faults.js';
import { type Translate } from '../../contracts/language.js';
import { isFailure } from '../../engine/state/call-record.js';
import { dialectOf } from '../../engine/state/records.js';
import type { NodeStatus } from '../../engine/state/status-store.js';
import { isLoopback } from '../../platform/http/addresses.js';
import type { Evidence } from './evidence.js';
import { type Finding, finding, inContainer, selectFewer } from './findings.js';

/** How long a loss still counts as evidence once the node is connected again. */
const RECENT_MS = 2 * 60_000;

/** A connection that has lasted this long was not closed over its list of tools. */
const HELD_MS = 6000;

const copyAgain = (t: Translate): string =>
  t(
    'Copy the whole address from the Xiaozhi console again. The bindings stay.',
    '请从小智控制台重新复制完整地址，绑定会保留。',
  );

/** Another vendor may use this path for tools, which shows once it has asked for them. */
const isDeviceAddress = ({ node, status }: Pick<Evidence, 'node' | 'status'>): boolean =>
  /^[^?]*\/call\/?(\?|$)/.test(node.address ?? '') && !(status.isConnected && wasListed(status));

const wasListed = ({ lastListedAt, lastConnectedAt }: NodeStatus): boolean =>
  lastListedAt !== null && Number(lastListedAt) >= Number(lastConnectedAt);

export function* ofAddress({ node, status, now }: Evidence, t: Translate): Iterable<Finding> {
  if (!node.address) {
    return yield finding(
      'address_missing',
      'info',
      t('This node has no endpoint address.', '这个节点没有接入点地址。'),
      t(
        'Add one to connect a speaker. "Try a tool" works without one.',
        '添加地址后才能连接音箱，试用工具不需要地址。',
      ),
    );
  }
  if (!node.isEnabled)
    yield finding(
      'node_disabled',
      'warning',
      t('This node is disabled.', '这个节点已停用。'),
      t('Press Enable to connect it.', '点击“启用”即可连接。'),
    );
  // A relay accepts this connection, and then never asks for tools.
  if (isDeviceAddress({ node, status })) {
    return yield finding(
      'address_malformed',
      'error',
      t(
        'This is the address that devices use, with /call/ in its path.',
        '这是设备使用的地址，路径里是 /call/。',
      ),
      t(
        'Edit this node, and replace /call/ with /mcp/ in its address.',
        '请编辑这个节点，把地址里的 /call/ 换成 /mcp/。',
      ),
    );
  }
  if (status.isConnected) return;

  const { hostname, pathname, searchParams } = new URL(node.address);
  const token = searchParams.get('token');
  if (
    /(^|\.)example(\.(com|org|net))?$/.test(hostname) ||
    /^(token|changeme|\$?\{.*\}|\$\w+)$/i.test(token ?? '')
  ) {
    return yield finding(
      'address_placeholder',
      'error',
      t('The address looks like an example from a guide.', '这个地址像是教程里的示例。'),
      copyAgain(t),
    );
  }
  const parts = token?.startsWith('eyJ') ? token.split('.') : undefined;
  if ((!token && /\/mcp\/?$/.test(pathname)) || (parts && parts.length !== 3)) {
    return yield finding(
      'address_malformed',
      'error',
      t('The address has no token, or only a part of one.', '地址里没有令牌，或者令牌不完整。'),
      copyAgain(t),
    );
  }
  const claims = parseJson(Buffer.from(parts?.[1] ?? '', 'base64url').toString());
  if (isRecord(claims) && typeof claims.exp === 'number' && claims.exp > 0 && claims.exp * 1000 < now) {
    const day = new Date(claims.exp * 1000).toISOString().slice(0, 10);
    yield finding(
      'token_expired',
      'error',
      t(`The token says that it expired on ${day}.`, `令牌显示它已于 ${day} 过期。`),
      copyAgain(t),
    );
  }
}

export function* ofConnection(
  { node, status, toolset, isInContainer, now }: Evidence,
  t: Translate,
): Iterable<Finding> {
  const { lastError, isConnected, closesAfterList } = status;
  const isRecent = now - (status.lastDisconnectedAt?.getTime() ?? 0) < RECENT_MS;
  if (!node.isEnabled || !lastError || (isConnected && !isRecent)) return;
  const said = sayFault(t, lastError);

  if (lastError.code === 'endpoint_replaced') {
    return yield finding(
      'another_bridge',
      'error',
      said,
      t(
        'Stop the other bridge, or the other Switchboard, that uses this address.',
        '请停止使用这个地址的其他桥接程序或其他 Switchboard。',
      ),
    );
  }
  if (lastError.code === 'endpoint_deaf') {
    return yield finding(
      'relay_deaf',
      isConnected ? 'warning' : 'error',
      said,
      t(
        'Switchboard connects again by itself. If this keeps happening, stop any other bridge that uses this address.',
        'Switchboard 会自动重新连接。如果反复出现，请停止使用这个地址的其他桥接程序。',
      ),
    );
  }
  const hasHeld = isConnected && now - Number(status.lastConnectedAt) > HELD_MS;
  if (closesAfterList >= 2 && lastError.code === 'endpoint_closed' && !hasHeld) {
    const { length } = toolset.tools;
    const evidence = t(
      `The endpoint closed ${closesAfterList} times in a row just after fetching the list of ${length} tools.`,
      `接入点连续 ${closesAfterList} 次在获取 ${length} 个工具的列表后立即断开。`,
    );
    const lowerBudget = t('Lower the token budget in Settings.', '请在“设置”里调低 token 预算。');
    const isFitted = node.listing === 'fit' && dialectOf(node) !== 'standard';
    return yield finding('closed_after_list', 'error', evidence, isFitted ? lowerBudget : selectFewer(t));
  }
  if (isConnected) return;
  const remedies = {
    token_rejected: t(
      'Edit this node and paste the new address. Its bindings stay.',
      '编辑这个节点并粘贴新地址，绑定会保留。',
    ),
    host_not_found: t(
      'Try the host name from this machine. Behind a proxy, set HTTPS_PROXY.',
      '请在本机测试该主机名。如需代理，请设置 HTTPS_PROXY。',
    ),
    connection_refused: t(
      'Start the endpoint, or correct the port in the address.',
      '请启动接入点，或更正地址中的端口。',
    ),
    network_forbidden: t('Edit this node, or ask an admin.', '请编辑这个节点，或联系管理员。'),
    tls_failed: t(
      'Use ws:// if it has no TLS. If the certificate is your own, check its fingerprint and trust it.',
      '如果它没有启用 TLS，请改用 ws://。如果是自签证书，请核对指纹后信任它。',
    ),
    connect_timeout: t(
      'Allow the connection in the firewall. Behind a proxy, set HTTPS_PROXY.',
      '请在防火墙中放行。如需代理，请设置 HTTPS_PROXY。',
    ),
  };
  const code = (Object.keys(remedies) as (keyof typeof remedies)[]).find((known) => known === lastError.code);
  yield finding(
    code ?? 'connection_failed',
    'error',
    said,
    code
      ? remedies[code]
      : t(
          'Switchboard keeps trying. If this lasts, check the endpoint.',
          'Switchboard 会持续重试。如果一直如此，请检查接入点。',
        ),
  );
  if (isInContainer && code === 'connection_refused' && isLoopback(node.address))
    yield inContainer(t('The endpoint', '接入点'), status.lastConnectedAt !== null, t);
}

export function* ofTraffic({ node, status, toolset, lastCall }: Evidence, t: Translate): Iterable<Finding> {
  const { isConnected, lastCalledAt } = status;
  if (lastCall && isFailure(lastCall.outcome)) {
    yield finding(
      'last_call_failed',
      'warning',
      t(`The last call, to ${lastCall.tool}, failed. `, `最近一次调用（${lastCall.tool}）失败了。`) +
        (lastCall.cause ?? ''),
      t('Activity shows what came in and what went out.', '“活动”里有这次调用的输入和输出。'),
    );
  }
  if (!node.isEnabled || !isConnected || isDeviceAddress({ node, status })) return;
  if (!wasListed(status)) {
    const isRelay = dialectOf(node) === 'relay';
    const remedy = isRelay
      ? t(
          'That is normal on a relay until a device connects. Wake the speaker.',
          '在有设备连接之前，这对中继来说是正常的。请唤醒音箱。',
        )
      : t(
          "Check that this is the agent's MCP endpoint, and not another WebSocket.",
          '请确认这是智能体的 MCP 接入点，而不是其他 WebSocket 地址。',
        );
    yield finding(
      'never_listed',
      isRelay ? 'info' : 'warning',
      t(
        'It is connected, but the endpoint has not asked for the tools.',
        '已连接，但接入点还没有请求工具列表。',
      ),
      remedy,
    );
  }
  if (!lastCalledAt && toolset.tools.length) {
    const remedy = t(
      'If the assistant says that it did something, it did not. Name the tool when you ask, or give it a clearer description.',
      '如果助手声称已经完成，其实并没有。请在提问时点明工具，或给工具写更清楚的描述。',
    );
    yield finding(
      'no_calls',
      'info',
      t('No call has ever arrived from this endpoint.', '这个接入点还从未发来调用。'),
      remedy,
    );
  }
}
