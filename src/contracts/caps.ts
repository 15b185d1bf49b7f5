/** What a new member may have. Null is no cap. */
export const DEFAULT_CAPS = { maxNodes: 20, maxServices: 20, limit: null };
