import { sayFault } from '../../contracts/faults.js';
import type { Translate } from '../../contracts/language.js';
import { cached } from '../../platform/cached.js';
import type { Fault } from '../../platform/errors/problem.js';
import { isLoopback } from '../../contracts/loopback.js';
import { ADD_ON_SERVICE } from '../../contracts/packages.js';
import { lacksOf } from '../state/node-values.js';
import { isOffered, type ServiceRecord } from '../state/records.js';
import { describeTarget } from '../upstream/definition.js';
import { needsOf } from '../upstream/needs/needs.js';
import type { BoundService, Evidence, SeenService, Setup } from './evidence.js';
import { type Finding, finding, inContainer, shortList, type TroubleFinding } from './findings.js';

const cachedNeedsOf = cached(needsOf);

const down = ({ name, catalog }: ServiceRecord, cause: Fault, remedy: string, t: Translate): TroubleFinding =>
  finding(
    'service_down',
    'error',
    `${name}: ${sayFault(t, cause)}`,
    t.sentences(
      remedy,
      catalog.tools.length > 0 && t('Its tools stay listed, and calls to them say that it is down.'),
    ),
  );

function remedyFor({ name, source }: ServiceRecord, { code }: Fault, t: Translate): string {
  if (source === 'system' && name === ADD_ON_SERVICE)
    return t(
      'Check that Home Assistant is running, and add the integration "Model Context Protocol Server" there.',
    );
  return code.startsWith('bridge_')
    ? t('Start the script again on that computer.')
    : t('Repair it on the Services page.');
}

/** The troubles of a service itself, whichever nodes it has. */
export function* ofService({ service, health, isOwn }: SeenService, t: Translate): Iterable<TroubleFinding> {
  const { id, name, definition } = service;
  const needs = isOwn ? cachedNeedsOf(definition) : [];
  if (needs.length) {
    const labels = shortList(needs.map(({ label }) => label));
    yield {
      ...finding(
        'needs_value',
        'warning',
        t('{name} needs a value for: {labels}', { name, labels }),
        t('Its config has only a placeholder there. Give the real value.'),
      ),
      serviceId: id,
    };
  }
  const { cause, syncError } = health;
  if (cause && cause.code !== 'variable_missing')
    yield down(service, cause, isOwn ? remedyFor(service, cause, t) : t('An admin can repair it.'), t);
  if (syncError && !cause && isOwn)
    yield finding(
      'sync_failed',
      'warning',
      t.sentences(t('The document of {name} can no longer be read.', { name }), sayFault(t, syncError)),
      t('Its tools stay as they were last read. Correct the document or its address, and press Sync.'),
    );
}

/** The troubles that a node has with a service because of its own values. */
export function* ofOwnValues(
  { binding, service, health, failure }: BoundService,
  { node }: Setup,
  t: Translate,
): Iterable<TroubleFinding> {
  const lacks = lacksOf(node, binding, service).map((name) =>
    name === 'sign-in' ? t('lacking::sign-in') : (service.definition.labels?.[name]?.label ?? name),
  );
  if (lacks.length)
    yield finding(
      'lacks_value',
      'warning',
      t('Tools of {name} are withheld, since this node lacks: {lacks}', {
        name: service.name,
        lacks: shortList(lacks),
      }),
      t("Give it beside the service, on the node's page."),
    );
  else if (failure && failure.message !== health.cause?.message)
    yield down(service, failure, t("Check this node's own values for it, and then the service."), t);
}

export function* ofServices({ bound, isInContainer }: Evidence, t: Translate): Iterable<Finding> {
  const active = bound.filter(({ binding, service }) => isOffered(binding, service));
  if (active.length === 0) {
    yield finding(
      'no_active_binding',
      'warning',
      t('No service is bound and switched on, so the agent has no tools.'),
      t('Add a service, or switch one on.'),
    );
  }
  for (const { service, health, isOwn } of active) {
    const { name, definition, catalog, syncedAt } = service;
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
    if (
      isInContainer &&
      health.cause?.code === 'connection_refused' &&
      isLoopback(describeTarget(definition))
    )
      yield inContainer(name, syncedAt !== null, t);
  }
}
