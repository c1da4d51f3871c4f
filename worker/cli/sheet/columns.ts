/** Matches a header's cells with the fields of a job's input. */

import { quoted } from '../../../workflows/core/values/options.js';
import { type Field, fieldName, fieldsIn, isNumeric } from './fields.js';
import { hasDecimalComma } from './numbers.js';
import { cellName, type Table } from './table.js';

export interface Column {
  index: number;
  field: Field;
  /** Whether `1.234` is known to have decimals. */
  usesPoints: boolean;
  /** Of money: what the column's name says, and whether any of its cells has a fraction. */
  unit?: 'minor' | 'major';
  currency?: string;
  showsCents: boolean;
}

type Placed = Omit<Column, 'usesPoints' | 'showsCents'>;

const IN_BRACKETS = /\s*\((cents|minor units|major units|[a-z]{3})\)$/i;
/** Such as `cents`, `amountCents` and `amount_minor`. */
const NAMES_CENTS = /(^|_)(cents|minor)$|(Cents|Minor)$/;
/** A count of cents has no fraction. `12050.00` shows nothing, since any column can be formatted so. */
const SOME_CENTS = /[.,](0[1-9]|[1-9]\d?)\D*$/;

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
  const amount = looseName(cell.replace(IN_BRACKETS, ''));
  const isNamed = (field: Field): boolean => [name, field.isMoney && amount].includes(looseName(fieldName(field)));
  return exact.length > 0 ? exact : fields.filter(isNamed);
}

export const namesCents = ({ path }: Field): boolean => NAMES_CENTS.test(path.at(-1) ?? '');

/** What the name of a column of money says of its unit. */
function unitOf(cell: string, field: Field): Pick<Column, 'unit' | 'currency'> {
  const said = IN_BRACKETS.exec(cell)?.[1]?.toUpperCase();
  if (!said) return namesCents(field) ? { unit: 'minor' } : {};
  if (said.length > 3) return { unit: said === 'MAJOR UNITS' ? 'major' : 'minor' };
  // `priceCents (EUR)` may hold euros, or cents of them.
  return { unit: namesCents(field) ? undefined : 'major', currency: said };
}

/** One number with a decimal comma puts every `1.234` of the file in doubt. */
function withNotation(columns: Placed[], { rows, separator }: Table): Column[] {
  const has = ({ index }: Placed, test: (text: string) => boolean): boolean =>
    rows.some(({ cells }) => test(cells[index] ?? ''));
  const usesPoints = separator === ',' && !columns.some((one) => isNumeric(one.field) && has(one, hasDecimalComma));
  return columns.map((one) => ({ ...one, usesPoints, showsCents: has(one, (text) => SOME_CENTS.test(text)) }));
}

export const columnNames = (input: Field): string =>
  fieldsIn(input)
    .filter(({ parts }) => parts.length === 0)
    .map(fieldName)
    .join(', ');

const holds = (outer: Field, inner: Field): boolean => outer.path.every((key, depth) => inner.path[depth] === key);

function missingIn({ parts }: Field, columns: Placed[]): Field[] {
  return parts
    .filter((part) => part.required && !columns.some(({ field }) => field === part))
    .flatMap((part) => {
      if (part.nullable && !columns.some(({ field }) => holds(part, field))) return [part];
      return part.parts.length > 0 ? missingIn(part, columns) : [part];
    });
}

/** A column that the job does not take is a fault, or a misspelt optional field would be dropped in silence. */
export function columnsOf(table: Table, input: Field): { columns: Column[]; faults: string[] } {
  const fields = fieldsIn(input);
  const { header, rows } = table;
  const columns: Placed[] = [];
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
    else columns.push({ index, field, ...unitOf(cell, field) });
  }
  const missing = missingIn(input, columns).map(fieldName);
  if (missing.length > 0) faults.push(`Row ${header.number} has no column for ${missing.join(', ')}.`);
  return { columns: withNotation(columns, table), faults };
}
