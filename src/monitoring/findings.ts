import { z } from 'zod';

export const findingSchema = z
  .object({
    code: z.enum([
      'address_missing',
      'address_malformed',
      'address_placeholder',
      'node_disabled',
      'token_expired',
      'token_rejected',
      'host_not_found',
      'connection_refused',
      'tls_failed',
      'connect_timeout',
      'connection_failed',
      'another_bridge',
      'closed_after_list',
      'never_listed',
      'localhost_in_container',
      'no_active_binding',
      'service_down',
      'too_many_tools',
      'tools_renamed',
      'tools_left_out',
      'no_calls',
    ]),
    severity: z.enum(['error', 'warning', 'info']),
    evidence: z.string(),
    remedy: z.string(),
  })
  .meta({ id: 'Finding' });

export type Finding = z.infer<typeof findingSchema>;

export const finding = (
  code: Finding['code'],
  severity: Finding['severity'],
  evidence: string,
  remedy: string,
): Finding => ({ code, severity, evidence, remedy });
