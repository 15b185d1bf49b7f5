import { sayFault, type Translate } from '../reporting/language.js';
import { isRecord, parseJson } from '../settings/json.js';
import { dialectOf, type NodeRecord, type ServiceRecord } from '../store/records.js';
import type { NodeStatus } from '../store/status-store.js';
import type { Toolset } from '../toolset/toolset.js';
import { type Finding, finding } from './findings.js';

/** How long a loss still counts as evidence once the node is connected again. */
const RECENT_MS = 2 * 60_000;
const SEVERITIES = ['error', 'warning', 'info'];

export interface Evidence {
  node: NodeRecord;
  status: NodeStatus;
  /** Those whose tools it offers. */
  services: ServiceRecord[];
  toolset: Toolset;
  tokenBudget: number;
  isInContainer: boolean;
  now: number;
}

/** Says what keeps a node from working, worst first. It reads what was stored, and contacts nothing. */
export const diagnose = (evidence: Evidence, t: Translate): Finding[] =>
  [ofAddress, ofConnection, ofTraffic, ofServices, ofTools]
    .flatMap((rules) => [...rules(evidence, t)])
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

const copyAgain = (t: Translate): string =>
  t(
    'Copy the whole address from the Xiaozhi console again. The bindings stay.',
    '请从小智控制台重新复制完整地址，绑定会保留。',
  );

function* ofAddress({ node, status, now }: Evidence, t: Translate): Iterable<Finding> {
  if (!node.address) {
    return yield finding(
      'address_missing',
      'info',
      t('This node has no endpoint address.', '这个节点没有接入点地址。'),
      t(
        'Add one to connect a speaker. The tester works without.',
        '添加地址后才能连接音箱，试用工具不需要地址。',
      ),
    );
  }
  if (!node.isEnabled)
    yield finding(
      'node_disabled',
      'info',
      t('This node is disabled.', '这个节点已停用。'),
      t('Press play to connect it.', '点击启用按钮即可连接。'),
    );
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
  if (
    (!token && /\/mcp\/?$/.test(pathname)) ||
    (parts && parts.length !== 3) ||
    pathname.endsWith('/call/')
  ) {
    return yield finding(
      'address_malformed',
      'error',
      t(
        'The address has no token, only a part of one, or the path that devices use.',
        '地址里没有令牌、令牌不完整，或者是设备使用的路径。',
      ),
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

function* ofConnection(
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
  if (closesAfterList >= 2) {
    const { length } = toolset.tools;
    const evidence = t(
      `The endpoint closed ${closesAfterList} times in a row just after fetching the list of ${length} tools.`,
      `接入点连续 ${closesAfterList} 次在获取 ${length} 个工具的列表后立即断开。`,
    );
    return yield finding('closed_after_list', 'error', evidence, selectFewer(t));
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
    tls_failed: t(
      'Use ws:// if it has no TLS. For a private certificate, set NODE_EXTRA_CA_CERTS.',
      '如果它没有启用 TLS，请改用 ws://。使用自签证书时请设置 NODE_EXTRA_CA_CERTS。',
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
    yield inContainer(t('The endpoint', '接入点'), t);
}

function* ofTraffic({ node, status, toolset }: Evidence, t: Translate): Iterable<Finding> {
  const { isConnected, lastConnectedAt, lastListedAt, lastCalledAt } = status;
  if (!node.isEnabled || !isConnected) return;
  if (!lastListedAt || (lastConnectedAt && lastListedAt < lastConnectedAt)) {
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

function* ofServices({ services, isInContainer }: Evidence, t: Translate): Iterable<Finding> {
  if (services.length === 0) {
    yield finding(
      'no_active_binding',
      'warning',
      t(
        'No service is bound and switched on, so the agent has no tools.',
        '没有已绑定且启用的服务，智能体没有工具可用。',
      ),
      t('Add a service, or switch one on.', '请添加或启用一个服务。'),
    );
  }
  for (const { name, health, definition } of services) {
    if (!health.cause) continue;
    yield finding(
      'service_down',
      'error',
      `${name}: ${sayFault(t, health.cause)}`,
      t(
        'Repair it on the Services page. Its tools stay listed, and calls to them say that it is down.',
        '请到“服务”页面修复。它的工具仍在列表中，调用时会提示服务不可用。',
      ),
    );
    if (
      isInContainer &&
      health.cause.code === 'connection_refused' &&
      definition.transport !== 'stdio' &&
      isLoopback(definition.url)
    )
      yield inContainer(name, t);
  }
}

function* ofTools(
  { toolset: { entries, tokens }, services, tokenBudget }: Evidence,
  t: Translate,
): Iterable<Finding> {
  if (tokens > tokenBudget) {
    yield finding(
      'too_many_tools',
      'warning',
      t(
        `The list takes about ${tokens} tokens, past the budget of ${tokenBudget}.`,
        `工具列表约占 ${tokens} 个 token，超过了 ${tokenBudget} 的预算。`,
      ),
      selectFewer(t),
    );
  }
  const renamed = entries
    .filter(({ tool, original, leftOut }) => !leftOut && tool.name !== original.name)
    .map(({ tool, original }) => `${original.name} → ${tool.name}`);
  if (renamed.length) {
    yield finding(
      'tools_renamed',
      'info',
      t('Renamed: ', '已改名：') + some(renamed),
      t(
        "Use the new names in the agent's prompt, or choose others under the binding.",
        '请在智能体的提示词里使用新名称，或在绑定中另取名称。',
      ),
    );
  }
  const malformed = services.flatMap(({ catalog }) =>
    catalog.problems.flatMap(({ params }) => params.name ?? []),
  );
  const leftOut = [
    ...entries
      .filter((entry) => entry.leftOut && entry.leftOut !== 'switched_off')
      .map(({ original }) => original.name),
    ...malformed.map(String),
  ];
  if (leftOut.length) {
    yield finding(
      'tools_left_out',
      'info',
      t('Left out: ', '未提供：') + some(leftOut),
      t(
        'These are unselected, off in the config, for Apps only, or malformed. The binding and the Services page say which.',
        '它们未被选中、在配置中关闭、仅供 App 使用或定义有误。详见绑定和“服务”页面。',
      ),
    );
  }
}

const some = (names: string[]): string =>
  names.slice(0, 10).join(', ') + (names.length > 10 ? `, … (${names.length})` : '');

const selectFewer = (t: Translate): string =>
  t('Select fewer tools, or shorten their descriptions.', '请少选一些工具，或缩短它们的描述。');

const isLoopback = (url: string | null): boolean =>
  /^(localhost|127\.[\d.]+|\[::1\])$/.test(URL.parse(url ?? '')?.hostname ?? '');

const inContainer = (subject: string, t: Translate): Finding =>
  finding(
    'localhost_in_container',
    'error',
    t(
      `${subject} is given as localhost, which inside this container is the container itself.`,
      `${subject} 的地址是 localhost，而在容器里它指的是容器自身。`,
    ),
    t(
      "Use the host's LAN address, host.docker.internal, or the other container's name.",
      '请改用宿主机的局域网地址、host.docker.internal 或对方容器的名称。',
    ),
  );
