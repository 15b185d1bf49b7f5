// Prisma ships its query compiler as base64 in a script, of which V8 would keep two copies. The build writes it as a file.
import { readFile } from 'node:fs/promises';
import type { GetPrismaClientConfig } from '@prisma/client/runtime/client';
import { packagePath } from '../settings/product.js';

/** Node's types leave it out. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const getQueryCompilerWasmModule = async (): Promise<object> =>
  new WebAssembly.Module(await readFile(packagePath('dist/query-compiler.wasm')));

export const withCompilerFile = {
  __internal: {
    configOverride: (config: GetPrismaClientConfig): object => ({
      ...config,
      compilerWasm: { ...config.compilerWasm, getQueryCompilerWasmModule },
    }),
  },
};
