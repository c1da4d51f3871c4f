/** Walks a zod schema by its definitions, as zod's guide for libraries describes. */

import { z } from 'zod';

export type Schema = z.core.$ZodType;
export type Definition = z.core.$ZodTypes['_zod']['def'];

/** The fields of a definition that hold a schema, or a list of them. */
const HOLDERS = 'catchall element items rest keyType valueType options left right innerType in out'.split(' ');

/** A function that builds a recursive schema anew at each level has no end. */
export const MOST_PARTS = 1000;

export const definitionOf = (schema: Schema): Definition => schema._zod.def as Definition;

/** A copy of one schema, with `replace` applied to the schemas directly inside it. */
export function withParts(schema: Schema, replace: (part: Schema) => Schema, changes: object = {}): Schema {
  const definition = definitionOf(schema);
  const parts: Record<string, unknown> = {};
  for (const holder of HOLDERS) {
    const held: Schema | Schema[] | undefined = Reflect.get(definition, holder);
    if (held) parts[holder] = Array.isArray(held) ? held.map(replace) : replace(held);
  }
  if (definition.type === 'object')
    parts.shape = Object.fromEntries(Object.entries(definition.shape).map(([key, part]) => [key, replace(part)]));
  return z.core.clone(schema, z.core.util.mergeDefs(definition, parts, changes));
}

/** The schemas directly inside this one, each with the name of its field if it has one. */
export function partsOf(schema: Schema): [part: Schema, field?: string][] {
  const definition = definitionOf(schema);
  if (definition.type === 'lazy') return [[(schema as z.core.$ZodLazy)._zod.innerType]];
  const fields = definition.type === 'object' ? Object.entries(definition.shape) : [];
  const others: Schema[] = HOLDERS.flatMap((holder) => Reflect.get(definition, holder) ?? []);
  return [...fields.map(([field, part]): [Schema, string] => [part, field]), ...others.map((part): [Schema] => [part])];
}

export const isOverwrite = (check: z.core.$ZodCheck<never>): check is z.core.$ZodCheckOverwrite =>
  check._zod.def.check === 'overwrite';

/** The schema and those inside it, at any depth. */
export function schemasIn(root: Schema): Schema[] {
  const found = new Set([root]);
  for (const schema of found) {
    if (found.size < MOST_PARTS) for (const [part] of partsOf(schema)) found.add(part);
  }
  return [...found];
}

export const hasPipe = (root: Schema): boolean =>
  schemasIn(root).some((schema) => definitionOf(schema).type === 'pipe');
