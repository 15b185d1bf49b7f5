import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  build: { chunkSizeWarningLimit: 1200, license: { fileName: 'THIRD-PARTY-LICENSES.md' } },
  server: { proxy: { '/api': { target: 'http://127.0.0.1:8787', ws: true } } },
});
