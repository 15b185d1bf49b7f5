import { Body, Controller, Delete, Get, Param, Post, Put, Query, Req } from '@nestjs/common';
import type { Request } from 'express';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { OwnerStore } from '../../engine/state/owner-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import type { User } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';
import { clientAddressOf } from '../../platform/http/addresses.js';
import { Audited } from '../../platform/http/audited.js';
import { type List, listOf, type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { Settings } from '../../platform/settings/settings.js';
import {
  type AccessStateDto,
  accessStateSchema,
  type InvitationCodeDto,
  invitationCodeSchema,
  type InviteeDto,
  inviteeSchema,
  type JoinDto,
  joinSchema,
  type LoginDto,
  loginSchema,
  type OwnLoginDto,
  ownLoginSchema,
  type PasswordChangeDto,
  passwordChangeSchema,
  type SetupDto,
  setupSchema,
} from './accounts.dto.js';
import { Authenticator, LOGIN_COOKIE, loginCookieOf } from './authenticator.js';
import { LoginsService } from './logins.service.js';
import { PasswordService } from './password.service.js';
import { digest, TokensRepository } from './tokens.repository.js';
import { isLinked, isNew, UsersRepository } from './users.repository.js';

@Controller('api/auth')
export class LoginController {
  constructor(
    private readonly passwords: PasswordService,
    private readonly logins: LoginsService,
    private readonly users: UsersRepository,
    private readonly tokens: TokensRepository,
    private readonly authenticator: Authenticator,
    private readonly owners: OwnerStore,
    private readonly preferences: PreferenceStore,
    private readonly settings: Settings,
  ) {}

  @Get()
  @Route('public', 'Whether a password is set, and whether the caller is logged in', accessStateSchema)
  async state(@Req() request: Request): Promise<AccessStateDto> {
    const user = await this.authenticator
      .authorize(request, 'account.manage')
      .then(({ userId }) => this.users.find(userId))
      .catch((error) => {
        if (!(error instanceof Problem)) throw error;
      });
    const hasPassword = await this.passwords.hasPassword();
    return {
      hasPassword,
      hasSeveralUsers: (await this.users.count()) > 1,
      isLoggedIn: Boolean(user),
      user: user ? await this.presentCaller(user) : null,
      isDemo: this.settings.isDemo,
      package: ((user || !hasPassword) && this.settings.package) || null,
      identityProvider: this.settings.oidc?.name ?? null,
      hasRolesFromProvider: Boolean(this.settings.oidc?.rolesClaim),
    };
  }

  @Post('setup')
  @Audited('password.set')
  @Route('public', 'Set the first password with the one-time code, and log in')
  async setUp(@Body({ schema: setupSchema }) body: SetupDto, @Req() request: Request): Promise<void> {
    const user = await this.passwords.setUp(body.code, body.password);
    if (body.language) await this.preferences.updatePersonal(FIRST_ADMIN_ID, { language: body.language });
    await this.preferences.suggestTimeZone(user.id, body.timeZone);
    await this.logins.start(user, request);
  }

  @Post('invitation')
  @Route('public', 'Say whom an invitation is for', inviteeSchema)
  async invitee(@Body({ schema: invitationCodeSchema }) body: InvitationCodeDto): Promise<InviteeDto> {
    const user = await this.passwords.invitee(body.code);
    return { name: user.name, isNew: isNew(user) };
  }

  @Post('join')
  @Audited('password.set')
  @Route('public', "Set a password with an invitation's code, and log in")
  async join(@Body({ schema: joinSchema }) body: JoinDto, @Req() request: Request): Promise<void> {
    const isFirstLogin = isNew(await this.passwords.invitee(body.code));
    const user = await this.passwords.join(body.code, body.password);
    await this.preferences.suggestLanguage(user.id, body.language);
    if (isFirstLogin) await this.preferences.suggestTimeZone(user.id, body.timeZone);
    await this.logins.start(user, request);
  }

  @Post('login')
  @Audited('login.create')
  @Route('public', 'Log in')
  async logIn(@Body({ schema: loginSchema }) body: LoginDto, @Req() request: Request): Promise<void> {
    await this.logins.start(await this.passwords.verify(body, clientAddressOf(request)), request);
  }

  @Post('logout')
  @Audited('login.delete')
  @Route('account.manage', 'Log out')
  async logOut(@Req() request: Request): Promise<void> {
    await this.tokens.revoke({ kind: 'login', hash: digest(loginCookieOf(request) ?? '') });
    request.res?.clearCookie(LOGIN_COOKIE);
  }

  @Put('password')
  @Audited('password.set')
  @Route('account.manage', 'Change your password, which ends your other logins')
  async changePassword(
    @Auth() principal: Principal,
    @Body({ schema: passwordChangeSchema }) body: PasswordChangeDto,
    @Req() request: Request,
  ): Promise<void> {
    await this.passwords.change(principal, body, clientAddressOf(request), loginCookieOf(request));
  }

  @Get('logins')
  @Route('account.manage', 'List your logins, newest first', listOf(ownLoginSchema))
  listLogins(
    @Auth() principal: Principal,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<OwnLoginDto>> {
    return this.logins.list(principal, query);
  }

  @Delete('logins/:id')
  @Audited('login.delete')
  @Route('account.manage', 'End one of your logins')
  endLogin(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.logins.end(principal, id);
  }

  private async presentCaller(user: User): Promise<AccessStateDto['user']> {
    const { id, name, role } = user;
    const hasRoomFor = async (kind: 'nodes' | 'services'): Promise<boolean> =>
      role === 'admin' || (role === 'member' && !(await this.owners.quotaOf(kind, id)).isUsedUp);
    return {
      id,
      name,
      role,
      hasRoomForNodes: await hasRoomFor('nodes'),
      hasRoomForServices: await hasRoomFor('services'),
      hasPassword: user.passwordHash !== null,
      hasIdentity: isLinked(user, this.settings.oidc),
    };
  }
}
