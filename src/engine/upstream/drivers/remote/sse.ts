import {
  type FetchLike,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
} from '@modelcontextprotocol/client';

/**
 * The SDK's SSE, except that it closes when its stream drops. Left alone it would open another stream, which
 * is a session that was never initialized.
 */
export class SseTransport extends SSEClientTransport {
  readonly hasImplicitSession = true;
  /** The SDK flattens into text whatever goes wrong with opening the stream. */
  private openingError?: unknown;

  constructor(url: string, fetch: FetchLike) {
    super(new URL(url), {
      fetch: async (input, init) => {
        try {
          const response = await fetch(input, init);
          if (response.status < 400) return response;
          const { status, statusText } = response;
          throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, statusText, {
            status,
            statusText,
            text: await response.text(),
          });
        } catch (error) {
          this.openingError ??= error;
          throw error;
        }
      },
    });
    this.onerror = (error) => {
      // In a later turn, when the event source has set the timer that closing must clear.
      if (error instanceof SseError) setImmediate(() => void this.close());
    };
  }

  override async start(): Promise<void> {
    await super.start().catch((error) => Promise.reject(this.openingError ?? error));
  }
}
