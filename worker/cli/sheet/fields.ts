/** What a spreadsheet needs to know of a job's input, read from its JSON Schema. */

import { isObject, type Json } from '../../../workflows/core/values/json.js';

type Schema = Record<string, Json>;

export interface Field {
  path: string[];
  /** JSON Schema's names, without `null`. None where anything goes. */
  types: string[];
  /** The only values that it takes, if it lists them. */
  choices: Json[];
  required: boolean;
  nullable: boolean;
  fallback?: Json;
  isMoney: boolean;
  /** An object's fields. */
  parts: Field[];
}

/** A recursive schema has no end. What lies deeper can be written as JSON. */
const MAX_DEPTH = 4;

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : value === undefined ? [] : [value]);

/** A schema, and all that it refers to or is made of. */
function formsOf(schemas: Json[], root: Schema): Schema[] {
  const forms = new Set(schemas.filter(isObject) as Schema[]);
  for (const { $ref, anyOf, oneOf, allOf } of forms) {
    const name = typeof $ref === 'string' && $ref.replace('#/$defs/', '');
    const referred = name === '#' ? root : name && isObject(root.$defs) && root.$defs[name];
    for (const form of [referred, anyOf, oneOf, allOf].flatMap(listOf)) if (isObject(form)) forms.add(form);
  }
  return [...forms];
}

function fieldOf(schemas: Json[], root: Schema, path: string[], required: boolean): Field {
  const forms = formsOf(schemas, root);
  const types = new Set(forms.flatMap(({ type }) => listOf(type).map(String)));
  const objects = path.length < MAX_DEPTH ? forms.filter(({ properties }) => isObject(properties)) : [];
  const declared = objects.flatMap(({ properties }) => Object.entries(properties as Schema));
  const parts = [...new Set(declared.map(([key]) => key))].map((key) => {
    const own = declared.flatMap(([name, schema]) => (name === key ? [schema] : []));
    const needed = objects.every((object) => listOf(object.required).includes(key));
    return fieldOf(own, root, [...path, key], needed);
  });
  const choices = forms.flatMap((form) => listOf(form.enum ?? form.const));
  const isOpen = forms.some((form) => form.type && form.type !== 'null' && (form.enum ?? form.const) === undefined);
  const nullable = types.delete('null');
  const fallback = forms.find((form) => 'default' in form)?.default;
  const isMoney = forms.some(({ money }) => isObject(money));
  return { path, types: [...types], choices: isOpen ? [] : choices, required, nullable, fallback, isMoney, parts };
}

export const inputField = (schema: Schema): Field => fieldOf([schema], schema, [], true);

/** Every field inside this one, at any depth. */
export const fieldsIn = ({ parts }: Field): Field[] => parts.flatMap((part) => [part, ...fieldsIn(part)]);

export const fieldName = ({ path }: Field): string => path.join('.');

export const isNumeric = ({ types }: Field): boolean =>
  !types.includes('string') && types.some((type) => type === 'number' || type === 'integer');
