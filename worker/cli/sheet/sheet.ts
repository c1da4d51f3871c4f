/** Turns a spreadsheet's text into a job's inputs, or into faults that each name a cell. */

import type { Json } from '../../../workflows/core/values/json.js';
import { moneyAt } from '../../../workflows/core/values/money.js';
import { quoted } from '../../../workflows/core/values/options.js';
import { readCell } from './cells.js';
import { type Column, columnNames, columnsOf, fieldsNamed } from './columns.js';
import { type Field, fieldName, fieldsIn, inputField } from './fields.js';
import { cellName, type Row, type Table, tableIn } from './table.js';

export interface Sheet {
  columns: Column[];
  /** Of the rows that have no fault. */
  inputs: { row: number; input: Json }[];
  faults: { row: number; message: string }[];
}

/** A payee can be named "Total", so that word, in spreadsheets' commonest languages, counts only in the last row. */
const LAST_TOTAL =
  /^(total[es]?( g[eé]n[eé]?ral)?|(eind)?totaal|sum|summ?[ae]|soma|somme|gesamt(summe|ergebnis)?|ergebnis|razem|итого|[合总総][計计])( \(.*\))?:?$/i;
const ANY_TOTAL = /^(grand |sub[- ]?)totals?\b/i;
/** A spreadsheet's subtotals are named like "Acme Total", above a last "Grand Total". */
const GROUP_TOTAL = / total$/i;

const firstCell = (row?: Row): string => row?.cells.find(Boolean) ?? '';

function isTotal(row: Row, { rows }: Table): boolean {
  const [text, last] = [firstCell(row), rows.at(-1)];
  if (ANY_TOTAL.test(text)) return true;
  return row === last ? LAST_TOTAL.test(text) : GROUP_TOTAL.test(text) && ANY_TOTAL.test(firstCell(last));
}

const refused = (...messages: string[]): Sheet => ({
  columns: [],
  inputs: [],
  faults: messages.map((message) => ({ row: 0, message })),
});

/** A separator too many or too few moves every later cell into another field. */
function faultOfRow(row: Row, table: Table): string | undefined {
  const [{ number, cells }, { header, separator }] = [row, table];
  if (cells.length !== header.cells.length) {
    const advice =
      cells.length > header.cells.length ? ` Put quotes around a cell with ${quoted(separator)} in it.` : '';
    return `Row ${number} ends in column ${cellName(cells.length - 1)}, and the columns' names in ${cellName(header.cells.length - 1)}.${advice}`;
  }
  if (cells.every((cell, index) => cell === header.cells[index])) return `Row ${number} repeats the columns' names.`;
  return isTotal(row, table) ? `Row ${number} is a total, and would start a run of its own. Delete it.` : undefined;
}

/** An object is there if any of its cells is filled. `lacks` hears of each field that must be, and is not. */
function assemble(field: Field, values: Map<Field, Json>, lacks: (field: Field) => void): Json | undefined {
  if (values.has(field)) return values.get(field);
  if (!fieldsIn(field).some((part) => values.has(part))) {
    if (!field.required) return undefined;
    if (field.nullable) return null;
    if (field.parts.length === 0) return void lacks(field);
  }
  const entries = field.parts.map((part) => [part.path.at(-1), assemble(part, values, lacks)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function readRow(row: Row, columns: Column[], input: Field, schema: Json): { input: Json } | string[] {
  const faults: string[] = [];
  const values = new Map<Field, Json>();
  /** The row so far, with its defaults, where an amount finds its currency. */
  const around = (): Json | undefined => {
    const defaults = fieldsIn(input).flatMap((one) =>
      one.fallback && one.parts.length === 0 ? [[one, one.fallback] as const] : [],
    );
    return assemble(input, new Map([...defaults, ...values]), () => {});
  };
  for (const column of columns.toSorted((one, other) => Number(one.field.isMoney) - Number(other.field.isMoney))) {
    const { index, field } = column;
    const text = row.cells[index];
    if (!text) continue;
    const read = readCell(text, column, field.isMoney ? moneyAt(schema, around(), field.path) : undefined);
    values.set(field, 'value' in read ? read.value : null);
    if ('fault' in read) faults.push(`${placeOf([column], row.number)}: ${quoted(text)} ${read.fault}.`);
  }
  const value = assemble(input, values, (field) => {
    const column = columns.find((one) => one.field === field);
    faults.push(column ? `${placeOf([column], row.number)} is empty.` : `Row ${row.number} needs ${fieldName(field)}.`);
  });
  return faults.length > 0 ? faults : { input: value ?? null };
}

/** Such as `Cell B3 (amount)`, or the row where no column is to blame. */
export function placeOf(columns: Column[], row: number): string {
  const cells = columns.map(({ index, field }) => `${cellName(index, row)} (${fieldName(field)})`);
  return cells.length === 0 ? `Row ${row}` : `Cell${cells.length > 1 ? 's' : ''} ${cells.join(', ')}`;
}

export function readSheet(text: string, inputSchema: Record<string, Json>): Sheet {
  const input = inputField(inputSchema);
  const fields = fieldsIn(input);
  if (fields.length === 0) return refused("The job's input has no named fields to make columns of. Give JSON Lines.");
  const table = tableIn(text, (cell) => fieldsNamed(cell, fields).length > 0);
  if (!table) return refused(`Its first row must name the columns, which are ${columnNames(input)}.`);
  if ('fault' in table) return refused(table.fault);
  const { columns, faults } = columnsOf(table, input);
  if (faults.length > 0) return refused(...faults);
  if (table.rows.length === 0) return refused("It has no rows below the columns' names.");

  const sheet: Sheet = { columns, inputs: [], faults: [] };
  for (const row of table.rows) {
    const fault = faultOfRow(row, table);
    const read = fault ? [fault] : readRow(row, columns, input, inputSchema);
    if ('input' in read) sheet.inputs.push({ row: row.number, ...read });
    else sheet.faults.push(...read.map((message) => ({ row: row.number, message })));
  }
  return sheet;
}
