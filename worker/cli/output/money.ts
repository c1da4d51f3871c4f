import type { RequestRecord, RunRecord } from '../../../workflows/core/protocol/record.js';
import { isObject, type Json } from '../../../workflows/core/values/json.js';
import { formatMoney, type Money, placesOf, withMoneyAsText } from '../../../workflows/core/values/money.js';

/** `120.50 USD (12050)`. An edit is typed as the draft is stored, so a number that counts cents is shown too. */
const withStored = (amount: number, money: Money): string =>
  formatMoney(amount, money) + (placesOf(money) > 0 ? ` (${amount})` : '');

/** The value with each field that `schema` marks as money written as an amount. */
export const withAmounts = (schema: Json | undefined, value: Json | undefined): Json | undefined =>
  value === undefined ? undefined : withMoneyAsText(schema, value, [], withStored);

/** The same for what a run's steps gave, by their names. */
export function factsWithAmounts({ moneySchemas }: RunRecord, facts: Record<string, Json>): Record<string, Json> {
  return Object.fromEntries(
    Object.entries(facts).map(([step, fact]) => [step, withAmounts(moneySchemas?.facts[step], fact) ?? null]),
  );
}

/** The details of a request about stopped actions are today's facts. */
export const detailsWithAmounts = (record: RunRecord, { kind, details }: RequestRecord): Json | undefined =>
  kind === 'stopped' && isObject(details) ? factsWithAmounts(record, details) : details;
