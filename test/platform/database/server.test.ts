import { scratchFolder } from '../../support/basics.js';
import { makeCertificate } from '../../support/certificate.js';
import { Gateway, switchboard } from '../../support/gateway.js';
import { startPostgres } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';

describeWith('postgresql')('a Postgres server with a self-signed certificate', () => {
  test('stops the start with two remedies, and each of them works', async () => {
    const certificate = makeCertificate();
    const url = await (await startPostgres(certificate)).newDatabase();
    const envWith = (query) => ({
      SWITCHBOARD_HOME: scratchFolder(),
      SWITCHBOARD_SECRET_KEY: 'k'.repeat(32),
      DATABASE_URL: `${url}?${query}`,
    });
    const { code, errors } = await switchboard(['start'], envWith('sslmode=require')).finished();
    expect(code).toBe(1);
    for (const remedy of ['sslmode=no-verify', 'sslmode=verify-full&sslrootcert=FILE']) {
      expect(errors).toContain(remedy);
      await (await Gateway.start(envWith(remedy.replace('FILE', certificate.certPath)))).stop();
    }
  });
});
