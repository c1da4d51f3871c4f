/** What can be told of a schema before any value meets it. */

import { isAsyncFunction } from 'node:util/types';
import { z } from 'zod';
import { canonical } from '../../workflows/core/values/json.js';
import { definitionOf, isOverwrite, MOST_PARTS, partsOf, type Schema, withParts } from './schema-parts.js';

/** Whether the schema's `input` or its `output` travels as JSON. */
export type Side = 'input' | 'output';

type Path = string[];

const INSTEAD: Record<string, string> = {
  date: 'z.iso.datetime()',
  bigint: 'a string of digits',
  map: 'z.record()',
  set: 'z.array()',
  undefined: 'z.null()',
  void: 'z.null()',
  nan: 'z.null()',
  symbol: 'z.literal()',
  file: "the file's address",
  promise: 'what it resolves to',
  function: 'plain data',
};

const SAMPLES = [12, 1.5, '12', ' Ab,c ', '2027-01-02', '2027-01-02T03:04:05Z', 'yes', true, ['b', 'a']];

const at = (path: Path): string => (path.length > 0 ? ` at ${path.join('.')}` : '');

/** The schemas inside this one that describe that side. */
function partsOn(side: Side, schema: Schema): [Schema, string?][] {
  const definition = definitionOf(schema);
  if (definition.type === 'pipe') return [[side === 'input' ? definition.in : definition.out]];
  return definition.type === 'success' && side === 'output' ? [] : partsOf(schema);
}

function typeOf(schema: Schema, side: Side): string {
  const definition = definitionOf(schema);
  if (side === 'input' && 'coerce' in definition && definition.coerce) return 'any';
  if (definition.type === 'literal' && definition.values.some((value) => typeof value === 'bigint')) return 'bigint';
  const { Class } = schema._zod.bag;
  return Class === Date || Class === Map || Class === Set ? (Class as () => void).name.toLowerCase() : definition.type;
}

/** Why that side of a schema is not JSON data, as the end of a sentence about the schema. */
export function faultOfSchema(root: Schema, side: Side): string | undefined {
  const seen = new Set<Schema>();
  function faultOf(schema: Schema, path: Path, mayBeAbsent: boolean): string | undefined {
    const type = typeOf(schema, side);
    if (mayBeAbsent && (type === 'undefined' || type === 'void')) return undefined;
    if (INSTEAD[type]) return `has z.${type}()${at(path)}, which JSON cannot hold. Use ${INSTEAD[type]}.`;
    const { Class } = schema._zod.bag;
    if (typeof Class === 'function' && Class !== Object && Class !== Array) {
      return `has z.instanceof(${Class.name})${at(path)}, which JSON cannot hold. Use plain data.`;
    }
    if (seen.has(schema) || seen.size >= MOST_PARTS) return undefined;
    seen.add(schema);
    const faults = partsOn(side, schema).map(([part, field]) =>
      faultOf(part, path.concat(field ?? []), mayBeAbsent || field !== undefined || type === 'union'),
    );
    // One option is enough for JSON to get in.
    return type === 'union' && side === 'input' && faults.includes(undefined) ? undefined : faults.find(Boolean);
  }
  return faultOf(root, [], false);
}

/** Refinements are left out, since they may call other systems. */
const unrefined = (schema: Schema): Schema =>
  withParts(schema, (part) => (definitionOf(part).type === 'object' ? z.never() : unrefined(part)), {
    checks: schema._zod.def.checks?.filter((check) => check._zod.def.check !== 'custom'),
  });

/** Whether a sample that the schema takes gives a result that it would not leave alone. */
function isSeenToConvert(schema: Schema): boolean {
  const definition = definitionOf(schema);
  if (definition.type !== 'pipe' && !definition.checks?.some(isOverwrite)) return false;
  if (hasAsyncTransform(schema)) return false;
  const tried = unrefined(schema);
  return SAMPLES.some((sample) => {
    try {
      const once = z.safeParse(tried, sample);
      return once.success && canonical(z.safeParse(tried, once.data).data) !== canonical(once.data);
    } catch {
      return false;
    }
  });
}

function hasAsyncTransform(schema: Schema): boolean {
  const definition = definitionOf(schema);
  if ('transform' in definition && isAsyncFunction(definition.transform)) return true;
  return definition.type === 'pipe' && [definition.in, definition.out].some(hasAsyncTransform);
}

/** Where a schema converts a value, as the end of a sentence about it. What no sample shows, the first input will. */
export function conversionIn(root: Schema): string | undefined {
  const paths = new Map<Schema, Path>([[root, []]]);
  for (const [schema, path] of paths) {
    if (isSeenToConvert(schema)) return `converts the value${at(path)}`;
    // What a part of a pipe or of a union converts, another may take as it is.
    if (['pipe', 'union'].includes(definitionOf(schema).type) || paths.size >= MOST_PARTS) continue;
    for (const [part, field] of partsOf(schema)) if (!paths.has(part)) paths.set(part, path.concat(field ?? []));
  }
  return undefined;
}
