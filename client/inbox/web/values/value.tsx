import type { VNode } from 'preact';
import { reveal } from '../../../../workflows/core/record/wording.js';
import { isObject, type Json } from '../../../../workflows/core/values/json.js';
import { formatMoney, moneyAt, type Path, partOf, withMoneyAsText } from '../../../../workflows/core/values/money.js';
import { labelOf } from '../words.js';

/** Deeper than this, indentation would leave no room for the values. */
const MAX_DEPTH = 3;
/** Longer text goes under its label, where it has the whole width. */
const LONG_TEXT = 120;
/** With more columns, a table is harder to read than its items one by one. */
const MAX_COLUMNS = 12;
/** With more, a narrow table puts each cell on a line of its own. */
const NARROW_COLUMNS = 3;

interface ValueProps {
  value: Json;
  /** The JSON Schema of `value`, which says which fields are money. */
  schema?: Json;
  /** The part of `value` to show. The default is all of it. */
  path?: Path;
  depth?: number;
}

const inside = ({ path = [], depth = 0, ...whole }: ValueProps, ...keys: Path): VNode => (
  <Value {...whole} path={[...path, ...keys]} depth={depth + 1} />
);

function columnsOf(items: Json[]): string[] | undefined {
  if (!items.every(isObject)) return undefined;
  // A table inside a table has no room.
  if (items.flatMap(Object.values).some((cell) => Array.isArray(cell) && cell.some(isObject))) return undefined;
  const columns = [...new Set(items.flatMap((item) => Object.keys(item)))];
  return columns.length > 0 && columns.length <= MAX_COLUMNS ? columns : undefined;
}

function Table({ rows, columns, of }: { rows: Json[]; columns: string[]; of: ValueProps }): VNode {
  const numeric = columns.filter((key) => rows.every((row) => typeof (partOf(row, key) ?? 0) === 'number'));
  const classOf = (key: string): string | undefined => (numeric.includes(key) ? 'numeric' : undefined);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a table that is too wide scrolls, also by keyboard.
    <div class="item-table" tabIndex={0}>
      <table class={columns.length > NARROW_COLUMNS ? 'many-columns' : undefined}>
        <thead>
          <tr>
            <th scope="col">Item</th>
            {columns.map((key) => (
              <th key={key} scope="col" class={classOf(key)} title={key}>
                {labelOf(key)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              <th scope="row">{index + 1}</th>
              {columns.map((key) => (
                <td key={key} class={classOf(key)} data-label={labelOf(key)}>
                  {partOf(row, key) !== undefined && inside(of, index, key)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** All of a value, as text. Nothing is folded away, since what people approve is what they saw. */
export function Value(props: ValueProps): VNode {
  const { value: whole, schema, path = [], depth = 0 } = props;
  const value = path.reduce<Json | undefined>(partOf, whole) ?? null;
  if (value === null) return <span class="absent">none</span>;
  if (typeof value === 'boolean') return <span class="flag">{value ? 'Yes' : 'No'}</span>;
  if (typeof value === 'number') {
    const money = moneyAt(schema, whole, path);
    return <span class="number">{money ? formatMoney(value, money) : value}</span>;
  }
  if (Object.keys(value).length === 0) return <span class="absent">empty</span>;
  if (typeof value === 'string') {
    return <span class={value.length > LONG_TEXT ? 'text long' : 'text'}>{reveal(value)}</span>;
  }
  if (depth > MAX_DEPTH)
    return <code class="text">{reveal(JSON.stringify(withMoneyAsText(schema, whole, path)))}</code>;
  if (Array.isArray(value)) {
    const columns = columnsOf(value);
    if (columns) return <Table rows={value} columns={columns} of={props} />;
    return (
      <ol class="items">
        {value.map((_, index) => (
          <li key={index}>{inside(props, index)}</li>
        ))}
      </ol>
    );
  }
  return (
    <dl class="fields">
      {Object.keys(value).map((key) => (
        <div key={key}>
          <dt title={key}>{labelOf(key)}</dt>
          <dd>{inside(props, key)}</dd>
        </div>
      ))}
    </dl>
  );
}
