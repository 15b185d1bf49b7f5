import { sayFault } from '../../contracts/faults.js';
import type { Translate } from '../../contracts/language.js';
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
      t('No service is bound and switched on, so the agent has no tools.'),
      t('Add a service, or switch one on.'),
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
          t('{name} needs a value for: {labels}', { name, labels }),
          t('Its config has only a placeholder there. Give the real value.'),
        ),
        serviceId: service.id,
      };
    }
    const lacks = lacksOf(node, binding, service);
    if (lacks.length) {
      yield finding(
        'lacks_value',
        'warning',
        t('Tools of {name} are withheld, since this node lacks: {lacks}', { name, lacks: shortList(lacks) }),
        t('Give it beside the service, on this page.'),
      );
    }
    if (isOwn && catalog.isUnstable) {
      yield finding(
        'catalog_unstable',
        'warning',
        t(
          '{name} keeps changing what it offers. Each change of its tools costs a cloud node its connection, so its changes are read less often.',
          { name },
        ),
        t('Look for a time or a counter in its descriptions. Sync on the Services page reads them at once.'),
      );
    }
    if (!cause || cause.code === 'variable_missing' || lacks.length) continue;
    const meanwhile = t('Its tools stay listed, and calls to them say that it is down.');
    yield finding(
      'service_down',
      'error',
      `${name}: ${sayFault(t, cause)}`,
      t.sentences(
        isPerNode(definition)
          ? t("Check this node's own values for it, and then the service.")
          : isOwn
            ? t('Repair it on the Services page.')
            : t('An admin can repair it.'),
        catalog.tools.length > 0 && meanwhile,
      ),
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
              t('Not offered from {name}: {names}', { name: service.name, names: shortList(names) }),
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
      t('The definition is malformed. The Services page says how.'),
    );

    const renamed = own
      .filter((entry) => !entry.leftOut && entry.tool.name !== entry.original.name)
      .map(({ tool, original }) => `${original.name} → ${tool.name}`);
    if (!renamed.length) continue;
    yield finding(
      'tools_renamed',
      'info',
      t('Renamed in {name}: {renamed}', { name: service.name, renamed: shortList(renamed) }),
      t("Use the new names in the agent's prompt, or choose others under the binding."),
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
        ? t('The Python server answers {name} itself, so your tool of that name is never called.', { name })
        : t("Your tool {name} replaces the Python server's own tool of that name.", { name }),
      t('Unless that is meant, give it another name under "Choose the tools".'),
    );
  }
}
