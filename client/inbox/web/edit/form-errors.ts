/** Puts each of a refusal's errors on its field, and names the fields as the form does. */

import type { FieldError } from '../../../../workflows/core/protocol/record.js';
import { labelOf, nameOfPath } from '../../../../workflows/core/record/field-names.js';
import { formatMoney } from '../../../../workflows/core/values/money.js';
import { type Field, partsOf, withParts } from './form-model.js';

export const nameOfPart = ({ kind }: Field, key: string): string =>
  kind === 'list' ? `Item ${Number(key) + 1}` : labelOf(key);

const shownPartsOf: typeof partsOf = (field) => (field.kind === 'optional' && !field.included ? [] : partsOf(field));

/** What is left of a path below this key, if it leads there. A key may itself hold dots. */
function below(path: string, key: string | undefined): string | undefined {
  if (key === undefined) return path;
  return `${path}.`.startsWith(`${key}.`) ? path.slice(key.length + 1) : undefined;
}

/** The path that is left names a part of a JSON box. */
function sentenceOf(field: Field, { path, message }: FieldError): string {
  // A schema states its bounds in cents, beside a control that is in dollars.
  const money = field.kind === 'number' && field.money?.unit === 'minor' ? field.money : undefined;
  const bounded = money && message.replace(/(?<=[<>]=?)-?\d+$/, (bound) => formatMoney(Number(bound), money));
  return (path ? `${nameOfPath(path)}: ` : '') + (bounded ?? message);
}

/** Each error goes to the innermost field that holds its path. Earlier marks go. */
export function withErrors(field: Field, errors: FieldError[]): Field {
  const longestFirst = shownPartsOf(field).toSorted(([one = ''], [other = '']) => other.length - one.length);
  const placed = errors.map((error) => ({
    error,
    holder: longestFirst.find(([key]) => below(error.path, key) !== undefined),
  }));
  const own = placed.flatMap(({ error, holder }) => (holder ? [] : sentenceOf(field, error)));
  const within = (key?: string): FieldError[] =>
    placed.flatMap(({ error, holder }) =>
      holder && holder[0] === key ? { ...error, path: below(error.path, key) ?? '' } : [],
    );
  return { ...withParts(field, (part, key) => withErrors(part, within(key))), error: own.join(' ') || undefined };
}

/** The form's errors in its order, such as "Lines › Item 2 › Qty: Too small". */
export function errorsOf(field: Field, names: string[] = []): string[] {
  const own = field.error ? [names.length > 0 ? `${names.join(' › ')}: ${field.error}` : field.error] : [];
  const inner = shownPartsOf(field).flatMap(([key, part]) =>
    errorsOf(part, key === undefined ? names : [...names, nameOfPart(field, key)]),
  );
  return [...own, ...inner];
}
