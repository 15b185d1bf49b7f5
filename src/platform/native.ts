import { createRequire } from 'node:module';
import type * as Ffi from 'ffi-rs';

/** Calls a C function that takes integers and buffers, and returns an integer. */
export type NativeCall = (name: string, ...args: (number | Buffer)[]) => number;

/** Opens a library of the system. @throws if it is missing, or the optional package `ffi-rs` is */
export function openLibrary(library: string): NativeCall {
  const { open, load, DataType } = createRequire(import.meta.url)('ffi-rs') as typeof Ffi;
  open({ library, path: library });
  return (funcName, ...paramsValue) =>
    load({
      library,
      funcName,
      retType: DataType.I32,
      paramsType: paramsValue.map((value) => (typeof value === 'number' ? DataType.I32 : DataType.U8Array)),
      paramsValue,
    });
}
