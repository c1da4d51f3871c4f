/** A draft is stored as its schema's output. Parsing it again would turn dollars into cents a second time. */

import type { z } from 'zod';
import type { FieldError } from '../../workflows/core/protocol/record.js';
import { changesBetween } from '../../workflows/core/values/changes.js';
import { canonical, isObject, type Json } from '../../workflows/core/values/json.js';
import { fieldError, MOST_FIELDS, type Parsed, parseData } from './parse.js';
import type { Schema } from './schema-parts.js';
import { storedForm } from './stored-form.js';

const storedForms = new WeakMap<z.ZodType, z.ZodType>();

/** Why a stored draft does not fit today's schema: a rule that it breaks, or a field that would come, go or change. */
export async function misfitOf(schema: z.ZodType, draft: Json): Promise<FieldError[]> {
  const form = storedForms.get(schema) ?? storedForm(schema, { isTyped: () => false, faultOf: () => undefined });
  storedForms.set(schema, form);
  const parsed = await parseData(form, draft);
  if ('fields' in parsed) return parsed.fields;
  const lacking = new Set(
    changesBetween(parsed.value, draft).flatMap(({ path, to }) => (to === undefined ? canonical(path) : [])),
  );
  return changesBetween(draft, parsed.value)
    .slice(0, MOST_FIELDS)
    .map(({ path, to }) => {
      if (to === undefined) return fieldError(path, 'The schema no longer has this field.');
      return fieldError(path, `The schema would now ${lacking.has(canonical(path)) ? 'add' : 'change'} this field.`);
    });
}

/** A value's type, and of an object that of each field. */
function shapeOf(value: unknown): string {
  if (value === null || value === undefined) return 'nothing';
  if (!isObject(value)) return Array.isArray(value) ? 'a list' : `a ${typeof value}`;
  const fields = Object.keys(value).sort();
  return `{ ${fields.map((field) => `${field}: ${shapeOf(value[field])}`).join(', ')} }`;
}

/** Where there was nothing, nothing is known of what belongs. */
function isLike(known: unknown, value: unknown): boolean {
  if (known === null || known === undefined) return true;
  if (!isObject(known) || !isObject(value)) return shapeOf(known) === shapeOf(value);
  return Object.keys(known).every((field) => isLike(known[field], value[field]));
}

/**
 * The draft that a person's edit of `shown` gives. Nothing is converted: an edited field is taken as it was typed, and
 * is only tidied, as by `.trim()`. Where a transform hides a field's rules, the field must at least keep its type.
 */
export async function takeEdit(schema: z.ZodType, shown: Json | undefined, edit: Json): Promise<Parsed> {
  const produced = new Map<Schema, Map<string, unknown>>();
  let readingShown = true;
  const form = storedForm(schema, {
    isTyped(part, value) {
      const values = produced.get(part) ?? new Map<string, unknown>();
      if (readingShown) produced.set(part, values.set(canonical(value), value));
      return !values.has(canonical(value));
    },
    faultOf(part, value) {
      const known = [...(produced.get(part)?.values() ?? [])];
      const fits = known.length === 0 || known.some((one) => isLike(one, value));
      return fits ? undefined : `Expected ${shapeOf(known[0])}, as it was shown.`;
    },
  });
  if (shown !== undefined) await parseData(form, shown);
  readingShown = false;
  return parseData(form, edit);
}
