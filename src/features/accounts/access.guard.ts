import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request, Response } from 'express';
import { IS_OPEN, NODE_KEY } from '../../platform/http/conventions.js';
import { Authenticator } from './authenticator.js';

/** Closes every route that does not declare itself open. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (this.reflector.get<boolean>(IS_OPEN, context.getHandler())) return true;
    const request = context.switchToHttp().getRequest<Request<{ id?: string }>>();
    const nodeKey = this.reflector.get<{ alsoInQuery?: boolean } | undefined>(NODE_KEY, context.getHandler());
    const queryKey =
      nodeKey?.alsoInQuery && typeof request.query.key === 'string' ? request.query.key : undefined;
    context.switchToHttp().getResponse<Response>().locals.caller = await this.authenticator.assertAllowed(
      request,
      { nodeId: nodeKey && request.params.id, queryKey },
    );
    return true;
  }
}
