import { readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** The gateway sends these in place of the plain files. Browsers take no Brotli from a home server on plain HTTP. */
const gzipped: Plugin = {
  name: 'gzipped',
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((each) => /\.(js|css)$/.test(each)))
      writeFileSync(`${dir}/${name}.gz`, gzipSync(readFileSync(`${dir}/${name}`), { level: 9 }));
  },
};

export default defineConfig({
  plugins: [react(), gzipped],
  build: { chunkSizeWarningLimit: 1200, license: { fileName: 'THIRD-PARTY-LICENSES.md' } },
  server: { proxy: { '/api': { target: 'http://127.0.0.1:8787', ws: true } } },
});
