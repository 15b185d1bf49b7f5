import { phrase } from '../../../../contracts/language.js';
import { invalidInput } from '../../../../platform/errors/problem.js';
import type { Driver } from '../../driver.js';
import { BridgeClient } from './bridge-client.js';

/** Programs that dial in, as they would dial an agent's endpoint. The token of their address is kept apart, as a hash. */
export const bridgeDriver: Driver<{ transport: 'bridge'; isSeparate?: boolean }> = {
  transports: ['bridge'],
  fields: {},
  impliedBy: [],
  dialsIn: true,
  revise({ transport, isSeparate }) {
    if (!isSeparate) return { transport };
    throw invalidInput(
      phrase('All nodes share a bridge. Add one bridge for each node that needs its own.'),
      'isSeparate',
    );
  },
  targetOf: () => 'bridge',
  // No bridge is the same service as another.
  identityOf: () => Symbol('bridge'),
  createClient: (_, context) => new BridgeClient(context),
};
