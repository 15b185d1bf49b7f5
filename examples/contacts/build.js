import { build } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';

await build({
  logLevel: 'warn',
  ssr: { noExternal: true },
  build: { ssr: 'server.ts', license: { fileName: 'server-licenses.md' } },
});

// One build each, since a single file shares no code with another.
for (const app of ['clock', 'list', 'form']) {
  await build({
    root: 'apps',
    logLevel: 'warn',
    plugins: [viteSingleFile()],
    build: {
      outDir: '../dist',
      emptyOutDir: false,
      license: { fileName: `${app}-licenses.md` },
      rollupOptions: { input: `apps/${app}.html` },
    },
  });
}
