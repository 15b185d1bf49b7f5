// Bundles the compiled gateway with its libraries. That saves a start most of its work, and leaves out what is never used.
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { wasm } from '@prisma/client/runtime/query_compiler_small_bg.postgresql.wasm-base64.mjs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(await readFile('package.json', 'utf8'));
/** Nest and our other libraries use these if they are installed. */
const OPTIONAL = [
  '@nestjs/microservices',
  '@nestjs/platform-socket.io',
  'class-transformer',
  'class-validator',
  'pg-native',
  'bufferutil',
  'utf-8-validate',
];

/** Modules that cost a gateway megabytes for nothing, with what stands in their place. */
const REPLACEMENTS = [
  // Its index loads mocks, caches and a second fetch.
  [
    /undici[\\/]index\.js$/,
    `exports.Agent = require('./lib/dispatcher/agent.js');
     exports.Agent.prototype.request = require('./lib/api/api-request.js');`,
  ],
  // As text, it would stay in memory twice. Prisma gives this to Buffer.from, which asks for its value.
  [
    /postgresql\.wasm-base64\.mjs$/,
    `import { readFileSync } from 'node:fs';
     export const wasm = { valueOf: () => readFileSync(new URL('query-compiler.wasm', import.meta.url)) };`,
  ],
];
const replacing = {
  name: 'replacing',
  setup(bundler) {
    for (const [filter, contents] of REPLACEMENTS) bundler.onLoad({ filter }, () => ({ contents }));
  },
};

await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { main: 'build/cli/main.js', 'embedded-worker': 'build/platform/database/embedded-worker.js' },
  outdir: 'dist',
  bundle: true,
  // What is imported on first use stays a file of its own.
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  external: [...Object.keys(dependencies), ...OPTIONAL],
  // Its default build hides its imports from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // What libraries in CommonJS expect to find.
  banner: { js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url);" },
  define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
  plugins: [replacing],
  // V8 keeps the text of all code in memory.
  minify: true,
  legalComments: 'none',
  sourcemap: 'external',
  sourcesContent: false,
  metafile: true,
  logLevel: 'warning',
});

await writeFile('dist/query-compiler.wasm', wasm, 'base64');

const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const folders = new Set(inputs.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
await writeFile(
  'dist/THIRD-PARTY-LICENSES.txt',
  (await Promise.all([...folders].toSorted().map(noticeOf))).join('\n\n\n'),
);

/** Some packages have their licence in their README. */
async function noticeOf(folder) {
  const read = (file) => readFile(`${folder}/${file}`, 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json'));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const text = files.length
    ? (await Promise.all(files.map(read))).join('\n')
    : /^(#+ *)?licen[cs]e\b[^]*/im.exec(await read('README.md'))?.[0];
  if (!text) throw new Error(`${name} is bundled, and has no licence to ship with it.`);
  return `== ${name} ${version} (${license}) ==\n${text}`;
}
