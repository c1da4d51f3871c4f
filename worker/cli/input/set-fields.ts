import type { Json } from '../../../workflows/core/values/json.js';
import { badOption } from '../fault.js';
import { parseJson } from './parse-json.js';

/** A field that holds text takes the value as text, so that `zip=01234` stays as typed. Any other takes JSON, or else text. */
function valueFor(current: Json, field: string, text: string): Json {
  if (typeof current === 'string') return text;
  const parsed = parseJson(text);
  if ('value' in parsed) return parsed.value;
  if (parsed.malformed) return text;
  throw badOption(`The value for ${field} is ${parsed.error}.`);
}

function replaced(value: Json, [key, ...rest]: string[], field: string, text: string): Json {
  if (key === undefined) return valueFor(value, field, text);
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  // A schema drops a field that it does not know, so a slip of the keys would pass as an edit.
  if (!entries.some(([name]) => name === key)) {
    const known = entries.length > 0 ? `, only ${entries.map(([name]) => name).join(', ')}` : '';
    throw badOption(`The draft has no field ${field}${known}. To add one, use --draft.`);
  }
  const changed = entries.map(
    ([name, part]) => [name, name === key ? replaced(part, rest, field, text) : part] as const,
  );
  return Array.isArray(value) ? changed.map(([, part]) => part) : Object.fromEntries(changed);
}

/** Applies assignments such as `amount=40`, `address.zip=10115` and `items[0].count=2`. */
export function withFieldsSet(draft: Json, assignments: string[]): Json {
  return assignments.reduce((value: Json, assignment) => {
    const [, field, text = ''] = /^\s*([^=]+?)\s*=(.*)$/s.exec(assignment) ?? [];
    if (!field) throw badOption(`--set takes FIELD=VALUE, not ${assignment}.`);
    const path = field
      .replace(/\[(\d+)\]/g, '.$1')
      .replace(/^\./, '')
      .split('.');
    return replaced(value, path, field, text);
  }, draft);
}
