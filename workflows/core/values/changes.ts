import { canonical, isObject, type Json } from './json.js';

/** One difference between two values. No `to` means that the field was removed. */
export interface Change {
  path: string[];
  to?: Json;
}

const own = (value: Record<string, Json>, key: string): Json | undefined =>
  Object.hasOwn(value, key) ? value[key] : undefined;

/** Objects are compared field by field; a list changes as a whole. */
export function changesBetween(before: Json | undefined, after: Json | undefined, path: string[] = []): Change[] {
  if (!isObject(before) || !isObject(after)) return canonical(before) === canonical(after) ? [] : [{ path, to: after }];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) => changesBetween(own(before, key), own(after, key), [...path, key]));
}

function applyChange(value: Json | undefined, { path: [key, ...rest], to }: Change): Json | undefined {
  if (key === undefined) return to;
  const fields = isObject(value) ? value : {};
  const field = applyChange(own(fields, key), { path: rest, to });
  const { [key]: _replaced, ...others } = fields;
  return field === undefined ? others : { ...fields, [key]: field };
}

export function applyChanges(value: Json, changes: Change[]): Json {
  return changes.reduce<Json | undefined>(applyChange, value) ?? null;
}

/** Later changes replace the earlier ones that they cover, so that the list stays about the size of one draft. */
export function mergeChanges(earlier: Change[], later: Change[]): Change[] {
  const covered = (old: Change): boolean => later.some(({ path }) => path.every((key, i) => old.path[i] === key));
  return [...earlier.filter((old) => !covered(old)), ...later];
}
