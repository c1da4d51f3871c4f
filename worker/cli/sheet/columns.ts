/** Matches a header's cells with the fields of a job's input. */

import { quoted } from '../../../workflows/core/values/options.js';
import { type Field, fieldName, fieldsIn } from './fields.js';
import { cellName, type Table } from './table.js';

export interface Column {
  index: number;
  field: Field;
}

/** `Order ID`, `order_id` and `orderId` are one name. */
const looseName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}._-]/gu, '');

/** The fields that a header's cell can mean. Several, only where the schema's own names are nearly alike. */
export function fieldsNamed(cell: string, fields: Field[]): Field[] {
  const exact = fields.filter((field) => fieldName(field) === cell);
  const name = looseName(cell);
  return exact.length > 0 ? exact : fields.filter((field) => looseName(fieldName(field)) === name);
}

export const columnNames = (input: Field): string =>
  fieldsIn(input)
    .filter(({ parts }) => parts.length === 0)
    .map(fieldName)
    .join(', ');

const holds = (outer: Field, inner: Field): boolean => outer.path.every((key, depth) => inner.path[depth] === key);

function missingIn({ parts }: Field, columns: Column[]): Field[] {
  return parts
    .filter((part) => part.required && !columns.some(({ field }) => field === part))
    .flatMap((part) => {
      if (part.nullable && !columns.some(({ field }) => holds(part, field))) return [part];
      return part.parts.length > 0 ? missingIn(part, columns) : [part];
    });
}

/** A column that the job does not take is a fault, or a misspelt optional field would be dropped in silence. */
export function columnsOf({ header, rows }: Table, input: Field): { columns: Column[]; faults: string[] } {
  const fields = fieldsIn(input);
  const columns: Column[] = [];
  const faults: string[] = [];
  for (const [index, cell] of header.cells.entries()) {
    const place = `Cell ${cellName(index, header.number)}`;
    if (cell === '') {
      if (rows.some(({ cells }) => cells[index])) faults.push(`${place} is empty, and its column is not. Name it.`);
      continue;
    }
    const [field, alike] = fieldsNamed(cell, fields);
    const twin = field && columns.find((column) => holds(column.field, field) || holds(field, column.field));
    if (!field) faults.push(`${place}: the job takes no ${quoted(cell)}. Its columns are ${columnNames(input)}.`);
    else if (alike) faults.push(`${place}: ${quoted(cell)} could be ${fieldName(field)} or ${fieldName(alike)}.`);
    else if (twin) faults.push(`${place}: column ${cellName(twin.index)} already holds ${fieldName(twin.field)}.`);
    else columns.push({ index, field });
  }
  const missing = missingIn(input, columns).map(fieldName);
  if (missing.length > 0) faults.push(`Row ${header.number} has no column for ${missing.join(', ')}.`);
  return { columns, faults };
}
