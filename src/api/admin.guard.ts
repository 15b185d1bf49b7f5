import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { Authenticator } from '../auth/authenticator.js';
import { IS_OPEN } from './conventions.js';

/** Closes every route that does not declare itself open. */
@Injectable()
export class AdminGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (!this.reflector.get<boolean>(IS_OPEN, context.getHandler())) {
      await this.authenticator.assertAdmin(context.switchToHttp().getRequest<Request>());
    }
    return true;
  }
}
