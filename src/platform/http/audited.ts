import {
  applyDecorators,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
  SetMetadata,
} from '@nestjs/common';
import type { Response } from 'express';
import { from, lastValueFrom, type Observable } from 'rxjs';
import type { AuditAction } from '../../contracts/audit-actions.js';
import { isRecord } from '../../contracts/json.js';
import { type AuditContext, type AuditField, withAudit } from '../database/audit/context.js';
import { storable } from '../text.js';
import { clientAddressOf } from './addresses.js';
import { Documented } from './documented.js';
import { bodySchemaOf } from './parsed-request.js';
import type { Principal } from './principal.js';

const ACTION = 'auditAction';

/** These say how to carry a request out, and not what it sets. */
export const UNRECORDED = /^(expected|ids|filter|text|index|replaces|currentPassword)$/;
/** Any other text may hold a secret, or what was said at home. */
const PLAIN_TEXTS =
  /^(name|role|action|language|timeZone|listing|dialect|transport|source|format|kind|scope|model|expiresAt|packageMirror)$/;

/** What the route changes goes into the audit log under this action. */
export const Audited = (action: AuditAction): MethodDecorator =>
  applyDecorators(
    SetMetadata(ACTION, action),
    Documented((swagger) => [swagger.ApiExtension('x-audit', action)]),
  );

export class AuditInterceptor implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const action = Reflect.getMetadata(ACTION, context.getHandler()) as AuditAction | undefined;
    if (!action) return next.handle();
    const { req: request, locals } = context.switchToHttp().getResponse<Response>();
    const { userId, keyName } = (locals.principal ?? {}) as Partial<Principal>;
    const audit: AuditContext = {
      action,
      via: keyName ? 'key' : userId ? 'login' : 'link',
      userId,
      keyName,
      address: clientAddressOf(request),
      // A password that is typed into the wrong field arrives as a name.
      fields: userId ? fieldsOf(request.body, bodySchemaOf(context).safeParse(request.body).data) : [],
    };
    // An edit that sets nothing gets no entry. Any other method does its work without fields too.
    if (request.method === 'PATCH' && audit.fields?.length === 0) return next.handle();
    return from(withAudit(audit, () => lastValueFrom(next.handle())));
  }
}

/** Those that the request gave and the route knows. */
function fieldsOf(body: unknown, parsed: unknown): AuditField[] {
  if (!isRecord(parsed) || !isRecord(body)) return [];
  return Object.entries(parsed)
    .filter(([name]) => name in body && !UNRECORDED.test(name))
    .map(([name, value]) => {
      if (typeof value === 'string')
        return PLAIN_TEXTS.test(name) ? { name, value: storable(value) } : { name };
      return value === null || typeof value === 'boolean' || typeof value === 'number'
        ? { name, value }
        : { name };
    });
}
