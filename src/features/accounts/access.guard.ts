import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request, Response } from 'express';
import { EventBus } from '../../engine/state/event-bus.js';
import { Registry } from '../../engine/state/registry.js';
import { Problem } from '../../platform/errors/problem.js';
import { canSeeNode, type Principal } from '../../platform/http/principal.js';
import { type Access, ACCESS } from '../../platform/http/route.js';
import { Authenticator } from './authenticator.js';
import { onExpiry } from './expiry.js';

/** Lets a request through if its principal has the permission that its route declares. */
@Injectable()
export class AccessGuard implements CanActivate {
  private readonly open = new Map<Response, () => Promise<unknown>>();

  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
    private readonly registry: Registry,
    bus: EventBus,
  ) {
    // A stream ends with the access that opened it. A plain answer may finish, such as that to logging out.
    bus.on('access', (userIds) => {
      for (const [response, authorize] of this.open) {
        const { userId } = response.locals.principal as Principal;
        if (response.headersSent && (!userIds || userIds.includes(userId)))
          authorize().catch(() => response.writableEnded || response.destroy());
      }
    });
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler());
    if (!access)
      throw new Error(`${context.getClass().name}.${context.getHandler().name} declares no permission`);
    if (access.permission === 'public') return true;

    const request = context.switchToHttp().getRequest<Request<{ id?: string }>>();
    const { key } = request.query;
    const queryKey = access.acceptsQueryKey && typeof key === 'string' ? key : undefined;
    const { permission } = access;
    const authorize = (): Promise<Principal> => this.authenticator.authorize(request, permission, queryKey);
    const principal = await authorize();
    // Every route that a node's key may use names its node as `:id`.
    if (principal.nodeId && principal.nodeId !== request.params.id) throw new Problem('key_out_of_scope');
    const response = context.switchToHttp().getResponse<Response>();
    response.locals.principal = principal;
    const assertStillAllowed = async (): Promise<void> => {
      const node = this.registry.nodes.get(request.params.id ?? '');
      const { role } = await authorize();
      if (role !== principal.role || (node && !canSeeNode(principal, node)))
        throw new Problem('role_forbidden');
    };
    if (response.closed) return true;
    this.open.set(
      response.once('close', () => this.open.delete(response)),
      assertStillAllowed,
    );
    onExpiry(
      principal,
      response,
      () => response.headersSent && !response.writableEnded && response.destroy(),
    );
    return true;
  }
}
