import { z } from 'zod';
import { callRecordSchema } from '../../engine/state/call-record.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf, listQuerySchema, timestamp } from '../../platform/http/dto.js';

const moment = z.iso
  .datetime({ offset: true })
  .refine((time) => time >= '1970' && time < '9999', 'A time lies between 1970 and 9998.')
  .optional();

export const callListSchema = listOf(callRecordSchema.extend({ id: z.string() }).meta({ id: 'Call' }));
export const callQuerySchema = listQuerySchema.extend({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  nodeId: z.string().optional(),
  serviceId: z.string().optional(),
  tool: z.string().optional(),
  outcome: callRecordSchema.shape.outcome.optional(),
  from: moment,
  to: moment,
});

const figures = z.object({
  calls: z.int(),
  failures: z.int(),
  meanMs: z.number().nullable(),
  maxMs: z.int().nullable(),
});
const topTools = z.array(figures.extend({ serviceName: z.string(), tool: z.string() }));

export const statsQuerySchema = z.object({ range: z.enum(['24h', '30d']).default('24h') });
export const statsSchema = z
  .object({
    series: z.array(figures.extend({ at: timestamp })).describe('By hour or by 24 hours, oldest first.'),
    slowest: topTools,
    mostFailing: topTools,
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
export type CallQuery = z.infer<typeof callQuerySchema>;
export type StatsQuery = z.infer<typeof statsQuerySchema>;
export type StatsDto = z.infer<typeof statsSchema>;
export type HeartbeatListDto = z.infer<typeof heartbeatListSchema>;
export type HistoryDto = z.infer<typeof historySchema>;
