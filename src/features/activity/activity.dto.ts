import { z } from 'zod';
import { callRecordSchema } from '../../engine/state/call-record.js';
import { timeZoneSchema } from '../../platform/calendar.js';
import { reason } from '../../platform/errors/input-reason.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf, listQuerySchema, timestamp } from '../../platform/http/dto.js';

const moment = z.iso
  .datetime({ offset: true })
  .refine((time) => time >= '1970' && time < '9999', reason('A time lies between 1970 and 9998.'))
  .optional();

const callSchema = callRecordSchema.extend({ id: z.string() });
export const runningCallSchema = callSchema
  .pick({
    id: true,
    at: true,
    nodeId: true,
    nodeName: true,
    ownerId: true,
    front: true,
    serviceId: true,
    serviceName: true,
    tool: true,
    arguments: true,
    sentArguments: true,
    requestId: true,
    runId: true,
    step: true,
    routine: true,
  })
  .meta({ id: 'RunningCall' });

export const callListSchema = listOf(callSchema.meta({ id: 'Call' })).extend({
  running: z.array(runningCallSchema).describe('Calls that have not ended. `total` does not count them.'),
});
export const callQuerySchema = listQuerySchema.extend({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  nodeId: z.string().optional(),
  serviceId: z.string().optional(),
  tool: z.string().optional(),
  requestId: z.string().optional(),
  outcome: callRecordSchema.shape.outcome.optional(),
  from: moment,
  to: moment,
});

const figures = z.object({
  calls: z.int().describe('The requests that have ended, so none that is `held` or `continued`.'),
  failures: z.int().describe('Those of them whose outcome is not `ok`.'),
  meanMs: z.number().nullable(),
  maxMs: z.int().nullable(),
});
const topTools = z.array(figures.extend({ serviceName: z.string(), tool: z.string() }));

export const statsQuerySchema = z.object({
  range: z.enum(['24h', '30d']).default('24h'),
  timeZone: timeZoneSchema.optional().describe('With it, the steps of `30d` are calendar days in this zone.'),
});
const topNodes = z.array(z.object({ id: z.string(), name: z.string(), calls: z.int(), failures: z.int() }));

export const statsSchema = z
  .object({
    series: z
      .array(figures.extend({ at: timestamp }))
      .describe('By hour, by 24 hours or by day, oldest first.'),
    slowest: topTools,
    mostFailing: topTools,
    busiestNodes: topNodes,
    mostFailingNodes: topNodes,
    droppedRecords: z
      .int()
      .describe(
        'Call records that were lost since the gateway started, because the database could not take them.',
      ),
  })
  .meta({ id: 'Stats' });

const uptime = z.number().nullable().describe('From 0 to 1.');

export const heartbeatQuerySchema = z.object({
  ids: z.string().max(4000).describe('Up to 100 node ids, separated by commas.'),
});
export const heartbeatListSchema = listOf(
  z
    .object({
      nodeId: z.string(),
      beats: z.array(z.enum(['up', 'mixed', 'down', 'none'])).describe('Half hours, oldest first.'),
      uptime24h: uptime,
    })
    .meta({ id: 'Heartbeat' }),
);

export const historySchema = listOf(
  z.object({
    connectedAt: timestamp,
    disconnectedAt: timestamp.nullable(),
    cause: faultSchema.nullable().describe('Null where Switchboard closed it on purpose.'),
  }),
).extend({ uptime24h: uptime, uptime30d: uptime });

export type CallListDto = z.infer<typeof callListSchema>;
export type RunningCallDto = z.infer<typeof runningCallSchema>;
export type CallQuery = z.infer<typeof callQuerySchema>;
export type StatsQuery = z.infer<typeof statsQuerySchema>;
export type StatsDto = z.infer<typeof statsSchema>;
export type HeartbeatListDto = z.infer<typeof heartbeatListSchema>;
export type HistoryDto = z.infer<typeof historySchema>;
