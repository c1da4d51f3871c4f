/** Models write `null` for a field that they would leave out, and in strict mode they must. */

import type { z } from 'zod';
import { isObject, type Json } from '../../../workflows/core/values/json.js';

export type Schema = z.core.JSONSchema.JSONSchema;
type Part = Schema | boolean | undefined;

/** The plain schemas behind references, unions and intersections. */
function branchesOf(part: Part, root: Schema, followed: string[] = []): Schema[] {
  if (typeof part !== 'object') return part ? [{}] : [];
  const { $ref } = part;
  if ($ref) {
    const definitions = root.definitions as Record<string, Schema> | undefined;
    const name = $ref.replace('#/definitions/', '').replaceAll('~1', '/').replaceAll('~0', '~');
    return followed.includes($ref)
      ? []
      : branchesOf($ref === '#' ? root : definitions?.[name], root, [...followed, $ref]);
  }
  const inner = part.anyOf ?? part.oneOf ?? part.allOf;
  return inner ? inner.flatMap((branch) => branchesOf(branch, root, followed)) : [part];
}

function allows(schema: Schema, value: Json): boolean {
  if ('const' in schema) return schema.const === value;
  if (schema.enum) return schema.enum.some((member) => member === value);
  return value !== null || !schema.type || [schema.type].flat().includes('null');
}

export const takesNull = (part: Part, root: Schema): boolean =>
  branchesOf(part, root).some((branch) => allows(branch, null));

const fieldOf = ({ properties = {}, additionalProperties }: Schema, name: string): Part =>
  Object.hasOwn(properties, name) ? properties[name] : additionalProperties;

function itemOf({ items, additionalItems }: Schema, index: number): Part {
  return Array.isArray(items) ? (items[index] ?? additionalItems) : items;
}

/** Drops each `null` that the schema does not take as a value. Where it does, `null` may mean something, and stays. */
export function withoutEmptyFields(answer: Json, root: Schema): Json {
  /** Of a union, the members that have the value's required fields and its tag. */
  const fitting = (branches: Schema[], value: Record<string, Json>): Schema[] =>
    branches.filter(({ required = [], properties }) =>
      required.every((name) => {
        const field = value[name];
        return field !== undefined && branchesOf(properties?.[name] ?? true, root).some((each) => allows(each, field));
      }),
    );

  function clean(value: Json, parts: Part[]): Json {
    const branches = [...new Set(parts.flatMap((part) => branchesOf(part, root)))];
    if (branches.length === 0) return value;
    if (Array.isArray(value))
      return value.map((item, index) =>
        clean(
          item,
          branches.map((each) => itemOf(each, index)),
        ),
      );
    if (!isObject(value)) return value;
    const members = branches.length > 1 ? fitting(branches, value) : branches;
    const fields = Object.entries(value).flatMap(([name, field]) => {
      const schemas = members.map((member) => fieldOf(member, name)).filter(Boolean);
      const isEmpty = field === null && schemas.length > 0 && !schemas.some((schema) => takesNull(schema, root));
      return isEmpty ? [] : [[name, clean(field, schemas)]];
    });
    return Object.fromEntries(fields);
  }
  return clean(answer, [root]);
}
