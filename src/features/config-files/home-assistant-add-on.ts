import { ADD_ON_SERVICE } from '../../contracts/packages.js';
import { type DeclaredService, readEntry } from './entry.js';

/**
 * The home that an add-on runs in. The Supervisor passes requests on to it, and gives a new token at each start. The path is that
 * of the voice API, which lacks the admin's tools.
 */
export const addOnService = (token: string): DeclaredService =>
  readEntry(
    ADD_ON_SERVICE,
    {
      type: 'http',
      url: 'http://supervisor/core/api/mcp/assist',
      auth: { type: 'bearer', token: '${TOKEN}' },
    },
    {},
    { variables: { TOKEN: token } },
  );
