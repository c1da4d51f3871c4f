/** An edit form as plain data: made from a draft and its JSON Schema, and read back into a draft. */

import type { FieldError } from '../../../workflows/core/protocol/record.js';
import { describeInexact, inexactNumbersIn } from '../../../workflows/core/values/exact-json.js';
import { canonical, isObject, type Json } from '../../../workflows/core/values/json.js';

type Schema = Record<string, Json>;

export interface Entry {
  kind: 'text' | 'number' | 'choice' | 'json';
  /** What is in the control. For a choice, that is the option's JSON. */
  text: string;
  options: Json[];
  /** What leaving it blank means. */
  blank: 'omit' | 'null' | 'keep';
  /** Until it is touched, it reads back as exactly this, whatever a control would make of it. */
  untouched?: { value: Json | undefined };
  hint?: string;
}

export type Field =
  | Entry
  | { kind: 'group'; fields: [key: string, field: Field][] }
  | { kind: 'list'; items: Field[]; itemSchema: Json | undefined };

const MAX_DEPTH = 4;
/** A longer list is easier to edit as JSON, and far quicker to draw. */
const MAX_ITEMS = 50;

/** Takes `null` out of a schema that allows it. */
function withoutNull(given: Json | undefined): { schema: Schema; nullable: boolean } {
  const schema = isObject(given) ? given : {};
  const { anyOf, type } = schema;
  const choices = Array.isArray(anyOf) ? anyOf : Array.isArray(type) ? type.map((one) => ({ type: one })) : [];
  const others = choices.filter((choice) => !isObject(choice) || choice.type !== 'null');
  const nullable = others.length < choices.length;
  return { schema: others.length === 1 && isObject(others[0]) ? { ...schema, ...others[0] } : schema, nullable };
}

function groupOf({ properties, required }: Schema, value: Schema, depth: number): Field {
  const declared = isObject(properties) ? properties : {};
  const own = (object: Schema, key: string): Json | undefined => (Object.hasOwn(object, key) ? object[key] : undefined);
  const fields = [...new Set([...Object.keys(declared), ...Object.keys(value)])].map((key): [string, Field] => {
    const optional = !(Array.isArray(required) && required.includes(key));
    return [key, fieldOf(own(declared, key), own(value, key), { optional, depth: depth + 1 })];
  });
  return { kind: 'group', fields };
}

export function fieldOf(given: Json | undefined, value: Json | undefined, { optional = false, depth = 0 } = {}): Field {
  const { schema, nullable } = withoutNull(given);
  const { type, description } = schema;
  const missing = value === undefined && !optional && !nullable;
  if (depth < MAX_DEPTH && type === 'object' && isObject(schema.properties) && (isObject(value) || missing)) {
    return groupOf(schema, isObject(value) ? value : {}, depth);
  }
  const items = missing ? [] : value;
  if (depth < MAX_DEPTH && type === 'array' && isObject(schema.items) && !schema.prefixItems && Array.isArray(items)) {
    if (items.length <= MAX_ITEMS) {
      const fields = items.map((item) => fieldOf(schema.items, item, { depth: depth + 1 }));
      return { kind: 'list', items: fields, itemSchema: schema.items };
    }
  }

  const options = Array.isArray(schema.enum) ? schema.enum : type === 'boolean' ? [true, false] : [];
  const empty = value === undefined || (value === null && nullable);
  const entry = (kind: Entry['kind'], text: string): Entry => ({
    kind,
    text: empty ? '' : text,
    options,
    blank: nullable ? 'null' : optional ? 'omit' : 'keep',
    untouched: missing ? undefined : { value },
    hint: typeof description === 'string' ? description : undefined,
  });
  if (options.length > 0 && (empty || options.some((option) => canonical(option) === canonical(value)))) {
    return entry('choice', JSON.stringify(value));
  }
  if (type === 'string' && (empty || typeof value === 'string')) return entry('text', String(value));
  if ((type === 'number' || type === 'integer') && (empty || typeof value === 'number')) {
    return entry('number', String(value));
  }
  return entry('json', JSON.stringify(value, null, 2));
}

/** No separators: "1,200" is a different amount in London and in Paris. */
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function readEntry({ kind, text, blank, untouched }: Entry, fail: (message: string) => undefined): Json | undefined {
  if (untouched) return untouched.value;
  if (text.trim() === '' && blank !== 'keep') return blank === 'null' ? null : undefined;
  if (kind === 'text') return text;
  if (text.trim() === '') return fail('Fill this in.');
  if (kind === 'number') {
    const typed = text.normalize('NFKC').trim().replace('−', '-');
    if (!NUMBER.test(typed)) return fail('Write a number with digits and at most a decimal point, such as 1200.50.');
    if (Math.abs(Number(typed)) > Number.MAX_SAFE_INTEGER) return fail('This number is too large.');
    // People also write `.5` and `5.`, which JSON does not.
    const [inexact] = inexactNumbersIn(typed.replace(/^[+-]?/, '0').replace(/\.(?!\d)/, ''));
    return inexact ? fail('This number has more digits than can be kept.') : Number(typed);
  }
  try {
    const value = JSON.parse(text) as Json;
    const [inexact] = inexactNumbersIn(text);
    return inexact ? fail(`Here, ${describeInexact(inexact)}.`) : value;
  } catch {
    return fail('This is not valid JSON.');
  }
}

export function readForm(form: Field): { draft: Json; errors: FieldError[] } {
  const errors: FieldError[] = [];
  function read(field: Field, path: string[]): Json | undefined {
    if (field.kind === 'list') return field.items.map((item, index) => read(item, [...path, String(index)]) ?? null);
    if (field.kind !== 'group')
      return readEntry(field, (message) => void errors.push({ path: path.join('.'), message }));
    const entries = field.fields.map(([key, part]) => [key, read(part, [...path, key])]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  return { draft: read(form, []) ?? null, errors };
}
