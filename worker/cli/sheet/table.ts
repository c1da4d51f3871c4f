/** Splits a file's text into rows and cells, and finds the row that names the columns. */

import { CsvError, parse } from 'csv-parse/sync';

export interface Row {
  /** As a spreadsheet numbers it, so a line break inside a cell starts no new one. */
  number: number;
  cells: string[];
}

export interface Table {
  separator: string;
  header: Row;
  rows: Row[];
}

const SEPARATORS = [',', ';', '\t', '|'];
/** How far down the header may be, below a title. */
const HEADER_WITHIN_ROWS = 20;
/** Excel reads this line and does not show it. */
const SEPARATOR_HINT = /^"?sep=."?\r?\n/i;

/** Such as `C12`, and `AA12` past the 26th column. */
export function cellName(column: number, row: number | '' = ''): string {
  return `${column >= 26 ? cellName(Math.floor(column / 26) - 1) : ''}${String.fromCharCode(65 + (column % 26))}${row}`;
}

/** The rows that are not blank, as far as they can be read. */
function split(text: string, delimiter: string, to?: number): { rows: Row[]; fault?: string } {
  const rows: Row[] = [];
  let number = 0;
  const keep = (record: string[]): null => {
    const cells = record.map((cell) => cell.trim());
    number += 1;
    if (cells.some(Boolean)) rows.push({ number, cells });
    return null;
  };
  try {
    parse(text, { delimiter, to, record_delimiter: '\n', relax_column_count: true, trim: true, on_record: keep });
    return { rows };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const what = error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'a quote that is never closed' : 'a stray quote';
    const advice = 'Put the whole cell in quotes, and double each quote inside it.';
    return { rows, fault: `Cell ${cellName(Number(error.index), number + 1)} has ${what}. ${advice}` };
  }
}

/** The separator is the one under which a row names the most fields. Nothing, if no row names any. */
export function tableIn(given: string, namesField: (cell: string) => boolean): Table | { fault: string } | undefined {
  const text = given.replace(SEPARATOR_HINT, '').replace(/\r\n?/g, '\n');
  const named = ({ cells }: Row): number => cells.filter(namesField).length;
  const [best] = SEPARATORS.flatMap((separator) =>
    split(text, separator, HEADER_WITHIN_ROWS)
      .rows.slice(0, HEADER_WITHIN_ROWS)
      .map((header) => ({ separator, header })),
  ).sort((one, other) => named(other.header) - named(one.header));
  if (!best || named(best.header) === 0) return undefined;

  const { rows, fault } = split(text, best.separator);
  if (fault) return { fault };
  const { number } = best.header;
  const above = rows.find((row) => row.number < number && row.cells.filter(Boolean).length > 1);
  if (above)
    return { fault: `Row ${above.number} is above the columns' names, which are in row ${number}. Delete it.` };
  return { ...best, rows: rows.filter((row) => row.number > number) };
}
