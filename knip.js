import { readFileSync } from 'node:fs';

// The code in src imports what apps/gateway declares. scripts/check-bundled.js finds those of them that are unused.
const bundled = Object.keys(JSON.parse(readFileSync('apps/gateway/package.json', 'utf8')).dependencies);

export default {
  ignoreExportsUsedInFile: true,
  ignoreBinaries: ['unshare'],
  workspaces: {
    '.': {
      entry: [
        'src/cli/main.ts',
        'src/app/sandbox.ts',
        'src/platform/database/embedded-worker.ts',
        'scripts/*.js',
        'bench/floor.js',
        'scripts/packages/*.js',
        'test/packages/*.package.ts',
        'test/peers/*.peer.ts',
        'test/engine/upstream/with-fake-kind/bin/switchboard.js',
        'test/support/{digits-service,disk-log,faults,fixture-host,full-disk,loopback-only,no-memory,power-cut,power-cut-rounds,read-only-folder,stdio-server}.js',
      ],
      ignoreDependencies: ['@modelcontextprotocol/server-.*', '@modelcontextprotocol/ext-apps', ...bundled],
    },
    'apps/dashboard': { entry: ['src/pages/*.tsx'] },
    'examples/contacts': { entry: ['server.ts', 'apps/{clock,list,form}.tsx'] },
  },
  ignoreWorkspaces: ['apps/gateway'],
};
