import { Injectable } from '@nestjs/common';
import { type ChatProvider, PreferenceStore } from '../../engine/state/preference-store.js';
import { Provider } from '../../fronts/openai/provider.js';
import { Problem } from '../../platform/errors/problem.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { MASK, maskUrl, unmaskKey, unmaskUrl } from '../../platform/secrets/masking.js';
import { Settings } from '../../platform/settings/settings.js';
import type { ProviderEditDto } from './chat.dto.js';

@Injectable()
export class ProviderService {
  constructor(
    private readonly preferences: PreferenceStore,
    private readonly settings: Settings,
  ) {}

  /** A member learns only whether there is one that they may use, and its model. */
  get({ role }: Principal): ChatProvider {
    const { chatProvider, membersMayChat } = this.preferences.current;
    const {
      baseUrl = '',
      apiKey = '',
      model = '',
    } = ((role === 'admin' || membersMayChat) && chatProvider) || {};
    if (role !== 'admin') return { baseUrl: baseUrl && MASK, apiKey: '', model };
    return { baseUrl: maskUrl(baseUrl), apiKey: apiKey && MASK, model };
  }

  async set(principal: Principal, body: ProviderEditDto): Promise<ChatProvider> {
    assertUnchanged(this.get(principal), body.expected);
    await this.preferences.update({ chatProvider: this.unmasked(body) });
    return this.get(principal);
  }

  async delete(): Promise<void> {
    await this.preferences.update({ chatProvider: null });
  }

  async test(principal: Principal, body: ProviderEditDto, signal: AbortSignal): Promise<void> {
    assertUnchanged(this.get(principal), body.expected);
    const request = { model: body.model, messages: [{ role: 'user', content: 'Say OK.' }] };
    // A local model may first have to load.
    const timeoutMs = 2 * this.settings.connectTimeoutMs;
    const deadline = AbortSignal.timeout(timeoutMs);
    const { choices } = await new Provider(this.unmasked(body))
      .json('/chat/completions', request, AbortSignal.any([signal, deadline]))
      .catch((problem: Problem) => {
        if (deadline.aborted) throw new Problem('provider_timeout', { seconds: timeoutMs / 1000 });
        // As our own status, the provider's 401 would say that the admin is logged out.
        throw new Problem(problem.code, problem.params);
      });
    if (!choices) throw new Problem('provider_broke_off');
  }

  private unmasked({ baseUrl, apiKey, model }: ProviderEditDto): ChatProvider {
    const stored = this.preferences.current.chatProvider;
    const url = unmaskUrl(parseServiceUrl(baseUrl, 'baseUrl'), stored?.baseUrl, 'baseUrl');
    return {
      baseUrl: url.replace(/\/chat\/completions\/?$/, ''),
      apiKey: unmaskKey({ key: apiKey, url }, { key: stored?.apiKey, url: stored?.baseUrl }, 'apiKey'),
      model,
    };
  }
}
