// The gateway's way to read an OpenAPI document, which is in the sandbox.
import { sandboxed } from '../../../platform/sandbox/sandbox.js';
import type * as operations from './operations.js';
import type * as outline from './outline.js';

export const readOutline = sandboxed<typeof outline.readOutline>('readOutline', 'document');
export const readDocument = sandboxed<typeof operations.readDocument>('readDocument', 'document');
