import type { Transport } from '@modelcontextprotocol/client';
import type { Redact } from '../../../platform/secrets/masking.js';
import { type Definition, headersOf } from '../definition.js';
import { StdioTransport } from '../drivers/program/stdio.js';
import { SseTransport } from '../drivers/remote/sse.js';
import { type Authorize, StreamableHttpTransport } from '../drivers/remote/streamable-http.js';
import { serviceFetch } from '../http/http-fetch.js';

/** One way to reach a service. */
export interface Wire {
  /** Whether to ask for the 2026-07-28 protocol before falling back to the 2025 handshake. */
  probes: boolean;
  transport(): Transport;
}

/** The ways worth trying, best first. */
export function wiresFor(definition: Definition, redact: Redact, authorize?: Authorize): Wire[] {
  if (definition.transport === 'stdio') {
    const transport = (): Transport => new StdioTransport(definition, redact);
    // Many programs die of a probe, and starting one twice is slow.
    return [
      { probes: false, transport },
      { probes: true, transport },
    ];
  }
  const { url } = definition;
  const options = { url, headers: headersOf(definition) };
  const fetch = serviceFetch(options);
  const transport = (): Transport => new StreamableHttpTransport(options, authorize);
  // Some services answer a probe with 500, a reset or silence.
  const http = [
    { probes: true, transport },
    { probes: false, transport },
  ];
  const sse = [
    { probes: false, transport: (): Transport => new SseTransport(url, authorize?.(fetch) ?? fetch) },
  ];
  const auto = /\/sse\/?$/.test(new URL(url).pathname) ? [...sse, ...http] : [...http, ...sse];
  return { http, sse, auto }[definition.transport];
}
