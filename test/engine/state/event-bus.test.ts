import { jest } from '@jest/globals';
import { EventBus } from '../../../src/engine/state/event-bus.js';
import { log } from '../../../src/platform/logging/log.js';
import { until } from '../../support/basics.js';

test.each([
  ['throws', () => JSON.parse('broken')],
  ['rejects', () => Promise.reject(new Error('broken'))],
])(
  'a listener that %s is logged, and reaches neither the writer nor the other listeners',
  async (_, broken) => {
    const logged = jest
      .spyOn(log, 'error')
      .mockClear()
      .mockImplementation(() => {});
    const heard = [];
    const bus = new EventBus()
      .on('nodes', broken)
      .on('nodes', ([id]) => heard.push(`later ${id}`))
      .prependListener('nodes', ([id]) => heard.push(`first ${id}`));

    bus.emit('nodes', ['a']);
    expect(heard).toEqual(['first a', 'later a']);
    await until(() => logged.mock.calls.length);
    expect(logged.mock.calls).toEqual([
      [{ stack: expect.stringContaining('broken') }, 'A listener for nodes failed'],
    ]);
  },
);
