/** Money on the pages: as it is typed and added up. */

import { digitsOf, formatMoney, type Money, placesOf, shifted } from '../../../../workflows/core/values/money.js';

/** 123450 cents are typed as "1234.50". */
export const typedMoney = (amount: number, money: Money): string => digitsOf(amount, money, false);

/** What a field holds for a typed 1234.5: 123450 cents. Too many decimals give a fraction, and are not rounded. */
export const storedMoney = (typed: number, money: Money): number => Number(shifted(typed, placesOf(money)));

function decimalsIn(amount: number): number {
  const [digits = '', exponent] = amount.toExponential().split('e');
  return (digits.split('.')[1]?.length ?? 0) - Number(exponent);
}

/** One formatted total for each currency. Whole numbers are added, since 0.1 and 0.2 make 0.30000000000000004. */
export function totalsOf(amounts: { amount: number; money: Money }[]): string[] {
  return [...new Map(amounts.map(({ money }) => [money.currency, money])).values()].map((money) => {
    const own = amounts.filter((one) => one.money.currency === money.currency);
    const places = Math.max(0, ...own.map((one) => decimalsIn(one.amount) + placesOf(one.money)));
    const sum = own.reduce((total, one) => total + Number(shifted(one.amount, places - placesOf(one.money))), 0);
    return formatMoney(Number(shifted(sum, money.decimals - places)), { ...money, unit: 'minor' });
  });
}
