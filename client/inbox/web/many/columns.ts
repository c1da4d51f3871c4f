/** Lays drafts out as a table, and adds up its amounts. */

import { isObject, type Json } from '../../../../workflows/core/values/json.js';
import { type Money, moneyAt } from '../../../../workflows/core/values/money.js';
import type { DraftRow } from '../../api-types.js';
import { totalsOf } from '../values/money.js';
import { labelOf } from '../words.js';

type Drafted = Pick<DraftRow, 'draft' | 'draftSchema'>;

export interface Cell {
  value: Json;
  path: string[];
  money?: Money;
}

export interface Column {
  key: string;
  label: string;
  isNumeric: boolean;
  isSummed: boolean;
}

export interface Table<Row> {
  columns: Column[];
  /** By the key of their column. A draft has none for a field that it lacks. */
  cells: Map<Row, Map<string, Cell>>;
}

/** Names of numbers that count nothing. */
const IDENTIFIER = /\b(id|no|number|code|year)$/i;

/** Every part of a draft is in exactly one cell: nested objects spread over columns, and a list stays whole. */
function leavesOf(value: Json, path: string[] = []): Cell[] {
  const fields = isObject(value) ? Object.entries(value) : [];
  return fields.length > 0 ? fields.flatMap(([name, field]) => leavesOf(field, [...path, name])) : [{ value, path }];
}

function cellsOf({ draft, draftSchema }: Drafted): Map<string, Cell> {
  const withMoney = (cell: Cell): Cell => ({
    ...cell,
    money: typeof cell.value === 'number' ? moneyAt(draftSchema, draft, cell.path) : undefined,
  });
  return new Map(leavesOf(draft).map((cell) => [JSON.stringify(cell.path), withMoney(cell)]));
}

export function tableOf<Row extends Drafted>(rows: Row[]): Table<Row> {
  const cells = new Map(rows.map((row) => [row, cellsOf(row)]));
  const all = [...cells.values()];
  const hasMoney = all.some((row) => [...row.values()].some(({ money }) => money));
  const columns = [...new Set(all.flatMap((row) => [...row.keys()]))].map((key) => {
    const filled = all.flatMap((row) => row.get(key) ?? []);
    const label = filled[0]?.path.map(labelOf).join(' › ') || 'Draft';
    const values = filled.filter(({ value }) => value !== null);
    const isNumeric = values.length > 0 && values.every(({ value }) => typeof value === 'number');
    // Where the schema marks no money, any number may be the amount.
    const isSummed = hasMoney ? filled.some(({ money }) => money) : isNumeric && !IDENTIFIER.test(label);
    return { key, label, isNumeric, isSummed };
  });
  return { columns, cells };
}

/** One total for each currency, and one for the numbers that have none. */
export function totalsIn<Row>({ cells }: Table<Row>, { key }: Column, rows: Row[]): string[] {
  const numbers = rows.flatMap((row) => {
    const { value, money } = cells.get(row)?.get(key) ?? {};
    return typeof value === 'number' ? [{ amount: value, money }] : [];
  });
  const plain = numbers.filter(({ money }) => !money);
  const sum = plain.reduce((total, { amount }) => total + amount, 0);
  return [
    ...totalsOf(numbers.flatMap(({ amount, money }) => (money ? [{ amount, money }] : []))),
    ...(plain.length > 0 ? [sum.toLocaleString('en', { maximumFractionDigits: 6 })] : []),
  ];
}
