/** An edit form as plain data, made from a draft and its JSON Schema. */

import { canonical, isObject, type Json } from '../../../../workflows/core/values/json.js';
import { type Money, moneyAt } from '../../../../workflows/core/values/money.js';
import { typedMoney } from '../values/money.js';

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
  /** What the control was labelled with when it got its text, which is then in dollars and never in cents. */
  money?: Money;
  whole?: boolean;
  hint?: string;
}

/** A field holds its own error, so that the mark stays with it when items before it are removed. */
export type Field = { error?: string } & (
  | Entry
  | { kind: 'group'; fields: [key: string, field: Field][] }
  | { kind: 'list'; items: Field[]; newItem: Field }
  /** A group or a list that may be left out, and is then `absent`. It keeps what was typed into it meanwhile. */
  | { kind: 'optional'; field: Field; included: boolean; absent?: null }
);

/** Where a field stands in the whole. */
interface Place {
  root: Json | undefined;
  draft: Json | undefined;
  path: string[];
  optional?: boolean;
}

const MAX_DEPTH = 4;
/** A longer list is easier to edit as JSON, and far quicker to draw. */
const MAX_ITEMS = 50;

const own = (object: Json | undefined, key: string): Json | undefined =>
  isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;

function resolved(given: Json | undefined, root: Json | undefined): Schema {
  const schema = isObject(given) ? given : {};
  const target = typeof schema.$ref === 'string' ? schema.$ref.split('/').slice(1).reduce(own, root) : undefined;
  return isObject(target) ? { ...target, ...schema } : schema;
}

/** Takes `null` out of a schema that allows it. */
function withoutNull(given: Json | undefined, root: Json | undefined): { schema: Schema; nullable: boolean } {
  const schema = resolved(given, root);
  const { anyOf, type } = schema;
  const choices = Array.isArray(anyOf) ? anyOf : Array.isArray(type) ? type.map((one) => ({ type: one })) : [];
  const others = choices.filter((choice) => !isObject(choice) || choice.type !== 'null');
  const nullable = others.length < choices.length;
  return { schema: others.length === 1 ? { ...schema, ...resolved(others[0], root) } : schema, nullable };
}

/** A group or a list, where the schema and the value allow one. No value gives an empty one. */
function nestOf(schema: Schema, value: Json | undefined, place: Place): Field | undefined {
  const { type, properties, required, items, prefixItems } = schema;
  const at = (key: string, optional = false): Place => ({ ...place, path: [...place.path, key], optional });
  if (place.path.length >= MAX_DEPTH) return undefined;
  if (type === 'object' && isObject(properties) && (value === undefined || isObject(value))) {
    const keys = [...new Set([...Object.keys(properties), ...Object.keys(value ?? {})])];
    const isOptional = (key: string): boolean => !(Array.isArray(required) && required.includes(key));
    return {
      kind: 'group',
      fields: keys.map((key) => [key, fieldOf(own(properties, key), own(value, key), at(key, isOptional(key)))]),
    };
  }
  const list = value === undefined ? [] : value;
  if (type !== 'array' || !isObject(items) || prefixItems || !Array.isArray(list) || list.length > MAX_ITEMS) {
    return undefined;
  }
  return {
    kind: 'list',
    items: list.map((item, index) => fieldOf(items, item, at(String(index)))),
    newItem: fieldOf(items, undefined, at(String(list.length))),
  };
}

export function fieldOf(
  given: Json | undefined,
  value: Json | undefined,
  place: Place = { root: given, draft: value, path: [] },
): Field {
  const { schema, nullable } = withoutNull(given, place.root);
  const { type, description } = schema;
  const mayBeBlank = place.optional || nullable;
  const empty = value === undefined || (value === null && nullable);
  const nest = nestOf(schema, empty ? undefined : value, place);
  if (nest && !mayBeBlank) return nest;
  if (nest) {
    const isNull = nullable && !(value === undefined && place.optional);
    return { kind: 'optional', field: nest, included: !empty, absent: isNull ? null : undefined };
  }

  const options = Array.isArray(schema.enum) ? schema.enum : type === 'boolean' ? [true, false] : [];
  const entry = (kind: Entry['kind'], text: string): Entry => ({
    kind,
    text: empty ? '' : text,
    options,
    blank: nullable ? 'null' : place.optional ? 'omit' : 'keep',
    untouched: value === undefined && !mayBeBlank ? undefined : { value },
    hint: typeof description === 'string' ? description : undefined,
  });
  if (options.length > 0 && (empty || options.some((option) => canonical(option) === canonical(value)))) {
    return entry('choice', JSON.stringify(value));
  }
  if (type === 'string' && (empty || typeof value === 'string')) return entry('text', String(value));
  if ((type === 'number' || type === 'integer') && (empty || typeof value === 'number')) {
    const money = moneyAt(place.root, place.draft, place.path);
    const text = money && typeof value === 'number' ? typedMoney(value, money) : String(value);
    return { ...entry('number', text), money, whole: type === 'integer' };
  }
  const holdsCents = JSON.stringify([schema, own(place.root, '$defs')]).includes('"unit":"minor"');
  const hint = holdsCents
    ? 'Written as JSON, where money is in cents, or the smallest unit of its currency.'
    : 'Written as JSON.';
  const json = entry('json', JSON.stringify(value, null, 2));
  return { ...json, hint: [json.hint, hint].filter(Boolean).join(' ') };
}

/** The same field, with each of its own parts replaced. */
export function withParts(field: Field, replace: (part: Field, key?: string) => Field): Field {
  if (field.kind === 'optional') return { ...field, field: replace(field.field) };
  if (field.kind === 'list') return { ...field, items: field.items.map((item, index) => replace(item, String(index))) };
  if (field.kind !== 'group') return field;
  return { ...field, fields: field.fields.map(([key, part]) => [key, replace(part, key)]) };
}

/** A field's own parts. That of an optional field has no key, since it stands in the same place. */
export function partsOf(field: Field): [key: string | undefined, part: Field][] {
  if (field.kind === 'optional') return [[undefined, field.field]];
  if (field.kind === 'list') return field.items.map((item, index) => [String(index), item]);
  return field.kind === 'group' ? field.fields : [];
}

const isSame = (one: Field, other: Field): boolean => JSON.stringify(one) === JSON.stringify(other);

/** Lays what a person has typed since `base` over a newer draft's form, whose other changes stay. */
export function carryOver(base: Field, typed: Field, newer: Field): Field {
  if (isSame(base, typed)) return newer;
  const shapeOf = (field: Field): string =>
    JSON.stringify([field.kind, field.kind === 'list' && field.items.length, 'included' in field && field.included]);
  const isAligned = shapeOf(base) === shapeOf(typed) && shapeOf(base) === shapeOf(newer);
  if (!isAligned || partsOf(newer).length === 0) return typed;
  const [before, mine] = [new Map(partsOf(base)), new Map(partsOf(typed))];
  return withParts(newer, (part, key) => {
    const [old, changed] = [before.get(key), mine.get(key)];
    return old && changed ? carryOver(old, changed, part) : part;
  });
}
