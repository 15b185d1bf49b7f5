import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request, Response } from 'express';
import { Problem } from '../../platform/errors/problem.js';
import { canSeeNode } from '../../platform/http/principal.js';
import { type Access, ACCESS } from '../../platform/http/route.js';
import { Authenticator } from './authenticator.js';

/** Lets a request through if its principal has the permission that its route declares. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler());
    if (!access)
      throw new Error(`${context.getClass().name}.${context.getHandler().name} declares no permission`);
    if (access.permission === 'public') return true;

    const request = context.switchToHttp().getRequest<Request<{ id?: string }>>();
    const { key } = request.query;
    const queryKey = access.acceptsQueryKey && typeof key === 'string' ? key : undefined;
    const principal = await this.authenticator.authorize(request, access.permission, queryKey);
    // Every route that a node's key may use names its node as `:id`.
    if (!canSeeNode(principal, request.params.id)) throw new Problem('key_out_of_scope');
    context.switchToHttp().getResponse<Response>().locals.principal = principal;
    return true;
  }
}
