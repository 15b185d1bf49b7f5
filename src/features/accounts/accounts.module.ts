import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { NodesModule } from '../nodes/nodes.module.js';
import { AccessGuard } from './access.guard.js';
import { Authenticator } from './authenticator.js';
import { KeysController } from './keys.controller.js';
import { KeysService } from './keys.service.js';
import { LoginAttempts } from './login-attempts.js';
import { LoginController } from './login.controller.js';
import { LoginsService } from './logins.service.js';
import { OidcController } from './oidc/oidc.controller.js';
import { OidcService } from './oidc/oidc.service.js';
import { PasswordService } from './password.service.js';
import { TokenExpiry } from './token-expiry.js';
import { TokensRepository } from './tokens.repository.js';
import { UsersController } from './users.controller.js';
import { UsersRepository } from './users.repository.js';
import { UsersService } from './users.service.js';

@Module({
  imports: [NodesModule],
  controllers: [LoginController, OidcController, KeysController, UsersController],
  providers: [
    TokenExpiry,
    { provide: APP_GUARD, useClass: AccessGuard },
    Authenticator,
    KeysService,
    LoginAttempts,
    LoginsService,
    OidcService,
    PasswordService,
    TokensRepository,
    UsersRepository,
    UsersService,
  ],
  exports: [Authenticator],
})
export class AccountsModule {}
