// Finds the part of a schema that stands for a part of a value.
import { z } from 'zod';
import { isRecord } from '../../contracts/json.js';

export type Schema = z.core.$ZodType | undefined;

/** The object, record or array that a schema expects in the place of this value, if it expects one. */
export function containerFor(value: object, schema: Schema): Schema {
  if (schema instanceof z.ZodArray) return Array.isArray(value) ? schema : undefined;
  if (schema instanceof z.ZodObject || schema instanceof z.ZodRecord)
    return isRecord(value) ? schema : undefined;
  if (schema instanceof z.ZodPipe) return containerFor(value, schema.in) ?? containerFor(value, schema.out);
  if (schema instanceof z.ZodUnion) {
    const tag = schema instanceof z.ZodDiscriminatedUnion ? schema.def.discriminator : undefined;
    const fits = (option: z.core.$ZodType): boolean =>
      tag
        ? z.safeParse(partOf(option, tag) ?? option, Reflect.get(value, tag)).success
        : z.safeParse(option, value).success;
    return containerFor(value, schema.options.find(fits));
  }
  return schema && 'unwrap' in schema ? containerFor(value, (schema as z.ZodOptional).unwrap()) : undefined;
}

export function partOf(container: Schema, key: string): Schema {
  if (container instanceof z.ZodArray) return container.element;
  if (container instanceof z.ZodRecord) return container.valueType;
  if (!(container instanceof z.ZodObject)) return undefined;
  const { shape, catchall } = container.def;
  if (Object.hasOwn(shape, key)) return shape[key] as Schema;
  return catchall instanceof z.ZodNever ? undefined : catchall;
}
