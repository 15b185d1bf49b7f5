import { z } from 'zod';
import { reason } from '../errors/input-reason.js';

/** A certificate's SHA-256 fingerprint, pasted from a browser or from OpenSSL, in the form that Node gives it. */
export const fingerprintSchema = z
  .string()
  .max(200)
  .overwrite((pasted) =>
    pasted
      .replace(/^\s*sha-?256( fingerprint)?|[\s:=]/gi, '')
      .toUpperCase()
      .replace(/..(?!$)/g, '$&:'),
  )
  .regex(
    /^[\dA-F]{2}(:[\dA-F]{2}){31}$/,
    reason("A certificate's SHA-256 fingerprint has 64 hexadecimal digits."),
  )
  .describe(
    'The SHA-256 fingerprint of one certificate that is trusted here, though no authority vouches for it.',
  );
