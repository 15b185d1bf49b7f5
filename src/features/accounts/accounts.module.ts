import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { NodesModule } from '../nodes/nodes.module.js';
import { AccessGuard } from './access.guard.js';
import { Authenticator } from './authenticator.js';
import { KeysController } from './keys.controller.js';
import { KeysService } from './keys.service.js';
import { LoginController } from './login.controller.js';
import { PasswordService } from './password.service.js';
import { TokensRepository } from './tokens.repository.js';
import { UsersController } from './users.controller.js';
import { UsersRepository } from './users.repository.js';
import { UsersService } from './users.service.js';

@Module({
  imports: [NodesModule],
  controllers: [LoginController, KeysController, UsersController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    Authenticator,
    KeysService,
    PasswordService,
    TokensRepository,
    UsersRepository,
    UsersService,
  ],
  exports: [Authenticator],
})
export class AccountsModule {}
