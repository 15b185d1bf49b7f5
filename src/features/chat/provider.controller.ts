import { Body, Controller, Delete, Get, Post, Put } from '@nestjs/common';
import { z } from 'zod';
import { type ChatProvider, PreferenceStore } from '../../engine/state/preference-store.js';
import { Provider } from '../../fronts/openai/provider.js';
import { Problem } from '../../platform/errors/problem.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import { DisconnectSignal, Route } from '../../platform/http/conventions.js';
import { MASK, maskUrl, unmask, unmaskUrl } from '../../platform/secrets/masking.js';

const providerSchema = z
  .object({ baseUrl: z.string(), apiKey: z.string(), model: z.string() })
  .meta({ id: 'ChatProvider', description: 'All empty while none is set.' });

const editSchema = z.object({
  baseUrl: z.string().max(2000),
  apiKey: z
    .string()
    .trim()
    .regex(/^[\x20-\x7e]*$/, 'A key holds only printable ASCII characters.')
    .optional(),
  model: z.string().trim().min(1, 'A default model is needed.').max(200),
});
type EditDto = z.infer<typeof editSchema>;

@Controller('api/chat-provider')
export class ProviderController {
  constructor(private readonly preferences: PreferenceStore) {}

  @Get()
  @Route('Get the chat provider', providerSchema)
  get(): ChatProvider {
    const { baseUrl = '', apiKey = '', model = '' } = this.preferences.current.chatProvider ?? {};
    return { baseUrl: maskUrl(baseUrl), apiKey: apiKey && MASK, model };
  }

  @Put()
  @Route('Set the chat provider', providerSchema)
  async set(@Body({ schema: editSchema }) body: EditDto): Promise<ChatProvider> {
    await this.preferences.update({ chatProvider: this.unmasked(body) });
    return this.get();
  }

  @Delete()
  @Route('Forget the chat provider and its key')
  async delete(): Promise<void> {
    await this.preferences.update({ chatProvider: null });
  }

  @Post('test')
  @Route('Ask a provider for one short answer, without saving it')
  async test(
    @Body({ schema: editSchema }) body: EditDto,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<void> {
    const request = { model: body.model, messages: [{ role: 'user', content: 'Say OK.' }] };
    const { choices } = await new Provider(this.unmasked(body))
      .json('/chat/completions', request, signal)
      .catch((problem: Problem) => {
        // As our own status, the provider's 401 would say that the admin is logged out.
        throw new Problem(problem.code, problem.params);
      });
    if (!choices) throw new Problem('provider_broke_off');
  }

  private unmasked({ baseUrl, apiKey, model }: EditDto): ChatProvider {
    const stored = this.preferences.current.chatProvider;
    const url = unmaskUrl(parseServiceUrl(baseUrl, 'baseUrl'), stored?.baseUrl, 'baseUrl');
    return {
      baseUrl: url.replace(/\/chat\/completions\/?$/, ''),
      apiKey: unmask(apiKey ?? stored?.apiKey ?? '', stored?.apiKey, 'apiKey'),
      model,
    };
  }
}
