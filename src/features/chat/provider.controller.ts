import { Body, Controller, Delete, Get, Post, Put } from '@nestjs/common';
import type { ChatProvider } from '../../engine/state/preference-store.js';
import { Audited } from '../../platform/http/audited.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { type ProviderEditDto, providerEditSchema, providerSchema } from './chat.dto.js';
import { ProviderService } from './provider.service.js';

@Controller('api/chat-provider')
export class ProviderController {
  constructor(private readonly provider: ProviderService) {}

  @Get()
  @Route('provider.read', 'Get the chat provider', providerSchema)
  get(@Auth() principal: Principal): ChatProvider {
    return this.provider.get(principal);
  }

  @Put()
  @Audited('provider.update')
  @Route('provider.write', 'Set the chat provider', providerSchema)
  set(
    @Auth() principal: Principal,
    @Body({ schema: providerEditSchema }) body: ProviderEditDto,
  ): Promise<ChatProvider> {
    return this.provider.set(principal, body);
  }

  @Delete()
  @Audited('provider.delete')
  @Route('provider.write', 'Forget the chat provider and its key')
  delete(): Promise<void> {
    return this.provider.delete();
  }

  @Post('test')
  @Route('provider.write', 'Ask a provider for one short answer, without saving it')
  test(
    @Auth() principal: Principal,
    @Body({ schema: providerEditSchema }) body: ProviderEditDto,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<void> {
    return this.provider.test(principal, body, signal);
  }
}
