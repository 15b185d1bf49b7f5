import type { WebRequest } from '../../../../contracts/web-request.js';
import type { HttpTarget } from '../../http/http-target.js';

export interface WebConfig extends HttpTarget {
  transport: 'web';
  /** The base. With a document it may be empty, or only a query, and is then the document's server. */
  url: string;
  openapi?: { url?: string; text?: string } | null;
  requests?: WebRequest[] | null;
  /** A node's values, by placeholder. They are filled in together with the arguments, so that neither can inject the other. */
  values?: Record<string, unknown>;
}

export const hasOwnBase = ({ url }: Pick<WebConfig, 'url'>): boolean => /^[^?]/.test(url);
