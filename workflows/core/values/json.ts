import { BOUNDS } from './bounds.js';

/** Plain data: what survives a trip through a workflow's history. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export function isObject(value: unknown): value is Record<string, Json> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A copy of what JSON would write, with each object's keys added in order. */
function sorted(value: unknown, name: string | number): unknown {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  const part: unknown = typeof toJSON === 'function' ? toJSON.call(value, String(name)) : value;
  if (Array.isArray(part)) return part.map(sorted);
  if (!isObject(part)) return typeof part === 'function' ? undefined : part;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(part).sort()) {
    // Assigning would lose `__proto__`, and throw on `constructor` where a sandbox has frozen the prototype.
    if (key in copy) Object.defineProperty(copy, key, { value: sorted(part[key], key), enumerable: true });
    else copy[key] = sorted(part[key], key);
  }
  return copy;
}

/**
 * One text for equal values, whatever the order of their keys. Stored ids and signatures rest on it, so it may never
 * change. A replacer would be shorter, and takes over twice as long.
 */
export function canonical(value: unknown): string {
  return JSON.stringify(sorted(value, ''));
}

export function sizeInBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Why a value is not plain JSON data, whatever its size. */
export function faultOfShape(value: unknown, depth = 0): string | undefined {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : `holds ${value}, which JSON cannot`;
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind !== 'Array' && kind !== 'Object') return `holds a value of type ${kind}, which is not plain JSON data`;
  if (depth >= BOUNDS.nesting) return `is nested deeper than the limit of ${BOUNDS.nesting} levels`;
  for (const part of Object.values(value as object)) {
    const fault = part === undefined && kind === 'Object' ? undefined : faultOfShape(part, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

/** Why a value cannot be stored as it is, as the end of a sentence about it. */
export function faultOfData(value: unknown): string | undefined {
  const fault = faultOfShape(value);
  const bytes = fault ? 0 : sizeInBytes(value);
  return bytes > BOUNDS.valueBytes ? `is ${bytes} bytes, over the limit of ${BOUNDS.valueBytes}` : fault;
}
