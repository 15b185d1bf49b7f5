import { Body, Controller, Get, Post, Put, Req } from '@nestjs/common';
import type { Request } from 'express';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { Settings } from '../../platform/settings/settings.js';
import {
  type AccessStateDto,
  accessStateSchema,
  type LoginDto,
  loginSchema,
  type PasswordChangeDto,
  passwordChangeSchema,
  type SetupDto,
  setupSchema,
} from './accounts.dto.js';
import { Authenticator, LOGIN_COOKIE, loginCookieOf } from './authenticator.js';
import { PasswordService } from './password.service.js';
import { digest, LIFETIME_MS, TokensRepository } from './tokens.repository.js';

@Controller('api/auth')
export class LoginController {
  constructor(
    private readonly passwords: PasswordService,
    private readonly tokens: TokensRepository,
    private readonly authenticator: Authenticator,
    private readonly preferences: PreferenceStore,
    private readonly settings: Settings,
  ) {}

  @Get()
  @Route('public', 'Whether a password is set, and whether the caller is logged in', accessStateSchema)
  async state(@Req() request: Request): Promise<AccessStateDto> {
    const isLoggedIn = await this.authenticator.authorize(request, 'account.manage').then(
      () => true,
      (error) => {
        if (error instanceof Problem) return false;
        throw error;
      },
    );
    return { hasPassword: await this.passwords.hasPassword(), isLoggedIn, isDemo: this.settings.isDemo };
  }

  @Post('setup')
  @Route('public', 'Set the first password with the one-time code, and log in')
  async setUp(@Body({ schema: setupSchema }) body: SetupDto, @Req() request: Request): Promise<void> {
    await this.passwords.setUp(body.code, body.password);
    if (body.language) await this.preferences.update({ language: body.language });
    await this.giveCookie(request);
  }

  @Post('login')
  @Route('public', 'Log in')
  async logIn(@Body({ schema: loginSchema }) body: LoginDto, @Req() request: Request): Promise<void> {
    await this.passwords.verify(body.password, request.ip ?? '');
    await this.giveCookie(request);
  }

  @Post('logout')
  @Route('account.manage', 'Log out')
  async logOut(@Req() request: Request): Promise<void> {
    await this.tokens.revoke({ kind: 'login', hash: digest(loginCookieOf(request) ?? '') });
    request.res?.clearCookie(LOGIN_COOKIE);
  }

  @Put('password')
  @Route('account.manage', 'Change the password, which ends every other login')
  async changePassword(
    @Auth() principal: Principal,
    @Body({ schema: passwordChangeSchema }) body: PasswordChangeDto,
    @Req() request: Request,
  ): Promise<void> {
    await this.passwords.change(principal, body, request.ip ?? '', loginCookieOf(request));
  }

  private async giveCookie({ headers: { origin }, res }: Request): Promise<void> {
    const { secret } = await this.tokens.issue('login', { origin });
    // A browser on plain HTTP, as on a home network, would throw a secure cookie away.
    const secure = origin?.startsWith('https:');
    res?.cookie(LOGIN_COOKIE, secret, { httpOnly: true, sameSite: 'lax', secure, maxAge: LIFETIME_MS.login });
  }
}
