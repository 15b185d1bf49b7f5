import { sayFault } from '../../contracts/faults.js';
import { type Translate } from '../../contracts/language.js';
import { isPerNode, lacksOf } from '../../engine/state/node-values.js';
import { dialectOf, isOffered } from '../../engine/state/records.js';
import { explainLeftOut, isWithheld, LEFT_OUT_REASONS } from '../../engine/toolset/left-out.js';
import { describeTarget } from '../../engine/upstream/definition.js';
import { needsOf } from '../../engine/upstream/needs/needs.js';
import { isLoopback } from '../../platform/http/addresses.js';
import type { Evidence } from './evidence.js';
import { type Finding, finding, inContainer, shortList } from './findings.js';

/** Tools of the Python server itself. Replacing one can be meant, so ours keep their names. */
const RELAY_NAMES = ['direct_answer', 'handle_exit_intent', 'get_lunar', 'web_search'];

export function* ofServices({ node, bound, isInContainer }: Evidence, t: Translate): Iterable<Finding> {
  const active = bound.filter(({ binding, service }) => isOffered(binding, service));
  if (active.length === 0) {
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
  for (const { binding, service, cause, isOwn } of active) {
    const { name, definition, catalog, syncedAt } = service;
    const needs = isOwn ? needsOf(definition) : [];
    if (needs.length) {
      const labels = shortList(needs.map(({ label }) => label));
      yield {
        ...finding(
          'needs_value',
          'warning',
          t(`${name} needs a value for: ${labels}`, `${name} 还需要填写：${labels}`),
          t(
            'Its config has only a placeholder there. Give the real value.',
            '它的配置里只有占位文字，请填写真实的值。',
          ),
        ),
        serviceId: service.id,
      };
    }
    const lacks = lacksOf(node, binding, service);
    if (lacks.length) {
      yield finding(
        'lacks_value',
        'warning',
        t(
          `Tools of ${name} are withheld, since this node lacks: ${shortList(lacks)}`,
          `${name} 的工具暂不提供，因为此节点缺少：${shortList(lacks)}`,
        ),
        t('Give it beside the service, on this page.', '请在本页的服务旁填写。'),
      );
    }
    if (isOwn && catalog.isUnstable) {
      yield finding(
        'catalog_unstable',
        'warning',
        t(
          `${name} keeps changing what it offers. Each change of its tools costs a cloud node its connection, so its changes are read less often.`,
          `${name} 提供的内容不断变化。工具每变一次，云端节点就要重连一次，因此现在降低了同步频率。`,
        ),
        t(
          'Look for a time or a counter in its descriptions. Sync on the Services page reads them at once.',
          '请检查它的描述里是否含有时间或计数。在“服务”页面点击“同步”可立即更新。',
        ),
      );
    }
    if (!cause || cause.code === 'variable_missing' || lacks.length) continue;
    const meanwhile = t(
      ' Its tools stay listed, and calls to them say that it is down.',
      '它的工具仍在列表中，调用时会提示服务不可用。',
    );
    yield finding(
      'service_down',
      'error',
      `${name}: ${sayFault(t, cause)}`,
      (isPerNode(definition)
        ? t(
            "Check this node's own values for it, and then the service.",
            '请先检查此节点为它填写的值，再检查服务本身。',
          )
        : isOwn
          ? t('Repair it on the Services page.', '请到“服务”页面修复。')
          : t('An admin can repair it.', '管理员可以修复它。')) + (catalog.tools.length ? meanwhile : ''),
    );
    if (isInContainer && cause.code === 'connection_refused' && isLoopback(describeTarget(definition)))
      yield inContainer(name, syncedAt !== null, t);
  }
}

export function* ofTools({ toolset: { entries }, bound }: Evidence, t: Translate): Iterable<Finding> {
  for (const { binding, service } of bound) {
    const own = entries.filter(({ serviceId }) => serviceId === service.id);
    const leftOut = (names: string[], why: string): Finding[] =>
      names.length
        ? [
            finding(
              'tools_left_out',
              'info',
              t(`Not offered from ${service.name}: `, `${service.name} 未提供：`) + shortList(names),
              why,
            ),
          ]
        : [];
    for (const reason of LEFT_OUT_REASONS.filter((each) => !isWithheld(each))) {
      const names = own.flatMap((entry) => (entry.leftOut === reason ? entry.original.name : []));
      yield* leftOut(names, explainLeftOut(reason, binding, t));
    }
    yield* leftOut(
      service.catalog.problems.flatMap(({ params }) => params.name ?? []).map(String),
      t('The definition is malformed. The Services page says how.', '定义有误，详见“服务”页面。'),
    );

    const renamed = own
      .filter((entry) => !entry.leftOut && entry.tool.name !== entry.original.name)
      .map(({ tool, original }) => `${original.name} → ${tool.name}`);
    if (!renamed.length) continue;
    yield finding(
      'tools_renamed',
      'info',
      t(`Renamed in ${service.name}: `, `${service.name} 已改名：`) + shortList(renamed),
      t(
        "Use the new names in the agent's prompt, or choose others under the binding.",
        '请在智能体的提示词里使用新名称，或在绑定中另取名称。',
      ),
    );
  }
}

export function* ofReservedNames({ node, toolset }: Evidence, t: Translate): Iterable<Finding> {
  if (dialectOf(node) !== 'relay') return;
  for (const name of RELAY_NAMES.filter((each) => toolset.routes.has(each))) {
    yield finding(
      'tool_name_reserved',
      'warning',
      name === 'direct_answer'
        ? t(
            `The Python server answers ${name} itself, so your tool of that name is never called.`,
            `Python 服务端会自行处理 ${name}，因此你的同名工具永远不会被调用。`,
          )
        : t(
            `Your tool ${name} replaces the Python server's own tool of that name.`,
            `你的工具 ${name} 会取代 Python 服务端自带的同名工具。`,
          ),
      t(
        'Unless that is meant, give it another name under "Choose the tools".',
        '如果这不是你的本意，请在“选择工具”里给它另取名称。',
      ),
    );
  }
}
