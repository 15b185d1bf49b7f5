// Bundles the compiled gateway with its libraries. That saves a start most of its work, and leaves out what is never used.
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

const { dependencies, optionalDependencies } = JSON.parse(await readFile('package.json', 'utf8'));
/** Nest and our other libraries use these if they are installed. */
const OPTIONAL = [
  '@nestjs/microservices',
  '@nestjs/platform-socket.io',
  'class-transformer',
  'class-validator',
  'pg-native',
  'supports-color',
  'bufferutil',
  'utf-8-validate',
];
const QUERY_COMPILER = '@prisma/client/runtime/query_compiler_small_bg.postgresql.wasm-base64.mjs';

await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    main: 'build/cli/main.js',
    'embedded-worker': 'build/platform/database/embedded-worker.js',
    sandbox: 'build/app/sandbox.js',
  },
  outdir: 'dist',
  bundle: true,
  // What is imported on first use stays a file of its own.
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  external: [...Object.keys({ ...dependencies, ...optionalDependencies }), ...OPTIONAL, QUERY_COMPILER],
  // Its default build hides its imports from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // What libraries in CommonJS expect to find.
  banner: { js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url);" },
  define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
  // V8 keeps the text of all code in memory.
  minify: true,
  legalComments: 'none',
  sourcemap: 'external',
  sourcesContent: false,
  metafile: true,
  logLevel: 'warning',
});
await writeFile('dist/query-compiler.wasm', (await import(QUERY_COMPILER)).wasm, 'base64');

const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
// What a library has copied into its own dist is under that library's licence.
const folders = new Set(
  inputs.flatMap((path) => /.*(?<!dist\/)node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
// describe-api.js copies this one's files into dist.
folders.add('node_modules/swagger-ui-dist');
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
