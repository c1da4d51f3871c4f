/** Reads an edit form back into a draft. */

import type { FieldError } from '../../../../workflows/core/protocol/record.js';
import { describeInexact, inexactNumbersIn } from '../../../../workflows/core/values/exact-json.js';
import type { Json } from '../../../../workflows/core/values/json.js';
import { type Money, moneyAt } from '../../../../workflows/core/values/money.js';
import { storedMoney } from '../values/money.js';
import type { Entry, Field } from './form-model.js';

type Fail = (message: string) => undefined;

/** No separators: "1,200" is a different amount in London and in Paris. */
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function readNumber({ text, whole }: Entry, money: Money | undefined, fail: Fail): number | undefined {
  const typed = text.normalize('NFKC').trim().replace('−', '-');
  if (!NUMBER.test(typed)) return fail('Write a number with digits and at most a decimal point, such as 1200.50.');
  const value = money ? storedMoney(Number(typed), money) : Number(typed);
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return fail('This number is too large.');
  // People also write `.5` and `5.`, which JSON does not.
  const [inexact] = inexactNumbersIn(typed.replace(/^[+-]?/, '0').replace(/\.(?!\d)/, ''));
  if (inexact) return fail('This number has more digits than can be kept.');
  const decimals = /\.(\d*)/.exec(typed)?.[1] ?? '';
  // A price may be 0.125, but whoever writes 1.200 may mean twelve hundred.
  if (money && decimals.length > money.decimals && (whole || decimals.endsWith('0'))) {
    return fail(`An amount in ${money.currency} has ${money.decimals ? `at most ${money.decimals}` : 'no'} decimals.`);
  }
  return value;
}

/** `money` is what the field is now, after any change to its currency. */
function readEntry(entry: Entry, money: Money | undefined, fail: Fail): Json | undefined {
  const { kind, text, blank, untouched } = entry;
  const isBlank = text.trim() === '';
  if (untouched && (isBlank || money?.decimals === entry.money?.decimals)) return untouched.value;
  if (isBlank && blank !== 'keep') return blank === 'null' ? null : undefined;
  if (kind === 'text') return text;
  if (isBlank) return fail('Fill this in.');
  // Without a known currency, nothing says whether the text counts dollars or cents.
  if (!money !== !entry.money) return fail('Its currency has changed. Check that, and type the amount again.');
  if (kind === 'number') return readNumber(entry, money, fail);
  try {
    const value = JSON.parse(text) as Json;
    const [inexact] = inexactNumbersIn(text);
    return inexact ? fail(`Here, ${describeInexact(inexact)}.`) : value;
  } catch {
    return fail('This is not valid JSON.');
  }
}

export interface Reading {
  draft: Json;
  errors: FieldError[];
}

function readWith(form: Field, moneyOf: (path: string[]) => Money | undefined): Reading {
  const errors: FieldError[] = [];
  function read(field: Field, path: string[]): Json | undefined {
    if (field.kind === 'optional') return field.included ? read(field.field, path) : field.absent;
    if (field.kind === 'list') return field.items.map((item, index) => read(item, [...path, String(index)]) ?? null);
    if (field.kind === 'group') {
      const entries = field.fields.map(([key, part]) => [key, read(part, [...path, key])]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    const money = field.kind === 'number' ? moneyOf(path) : undefined;
    return readEntry(field, money, (message) => void errors.push({ path: path.join('.'), message }));
  }
  return { draft: read(form, []) ?? null, errors };
}

/** An amount's currency can be another field, so the form is read once for the currencies and again for the amounts. */
export function readForm(form: Field, schema?: Json): Reading {
  const { draft } = readWith(form, () => undefined);
  return readWith(form, (path) => moneyAt(schema, draft, path));
}
