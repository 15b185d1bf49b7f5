import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './basics.js';

/** A new self-signed certificate for 127.0.0.1. */
export function makeCertificate() {
  const folder = scratchFolder();
  const [keyPath, certPath] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const options =
    '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=home -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', ['req', '-x509', ...options.split(' '), '-keyout', keyPath, '-out', certPath], {
    stdio: 'ignore',
  });
  const cert = readFileSync(certPath);
  return {
    key: readFileSync(keyPath),
    cert,
    keyPath,
    certPath,
    fingerprint: new X509Certificate(cert).fingerprint256,
  };
}
