// The gateway's command with one more kind of service, which has a secret and uses a feature's provider.
import { z } from 'zod';
import { registerDriver } from '../../../../../build/engine/upstream/driver.js';
import { NodesService } from '../../../../../build/features/nodes/nodes.service.js';
import { Problem } from '../../../../../build/platform/errors/problem.js';
import { MASK, unmask } from '../../../../../build/platform/secrets/masking.js';
import { fakeDriver } from '../../../../support/fake-driver.js';

const plain = fakeDriver({
  safe: {
    who: (_, { node, owner }) => JSON.stringify([node?.id, owner.id]),
    open: ({ pin }, { config }) => (pin === config.pin ? 'open' : 'shut'),
    provider: (_, { context }) => String(context.inject(NodesService) instanceof NodesService),
    refuse() {
      throw new Problem('service_error', { reason: 'jammed' });
    },
  },
});

registerDriver({
  ...plain,
  fields: { ...plain.fields, pin: z.string().optional() },
  revise: (given, stored) => ({ ...plain.revise(given), pin: unmask(given.pin ?? '', stored.pin, 'pin') }),
  mask: (config) => ({ ...config, pin: MASK }),
});
await import('../../../../../build/cli/main.js');
