/** Finds the fields that a job's schemas mark as money, and refuses a mark that the inbox could not read. */

import { z } from 'zod';
import type { MoneySchemas } from '../../workflows/core/protocol/record.js';
import type { Json } from '../../workflows/core/values/json.js';
import { CURRENCIES } from '../../workflows/core/values/money.js';
import { invalid } from './checking.js';
import { partsOf, schemasIn } from './schema-parts.js';
import type { Task } from './task.js';

/** `minor`: the number counts cents, or the like. `currencyField` names a field beside it, or in an object around it. */
export type MoneyMeta = { unit: 'minor' | 'major' } & ({ currency: string } | { currencyField: string });

declare module 'zod' {
  interface GlobalMeta {
    money?: MoneyMeta;
  }
}

const unit = z.enum(['minor', 'major']);
const Mark = z.union([
  z.strictObject({ unit, currency: z.string() }),
  z.strictObject({ unit, currencyField: z.string() }),
]);

/** Its JSON Schema, if that holds money. */
function withMoney(owner: string, schema: z.ZodType, io: 'input' | 'output'): Json | undefined {
  const parts = schemasIn(schema);
  const fields = new Set(parts.flatMap(partsOf).map(([, field]) => field));
  const marks = parts.flatMap((part) => z.globalRegistry.get(part)?.money ?? []);
  for (const given of marks) {
    const { data: mark } = Mark.safeParse(given);
    const marked = `${owner} has a field with money: ${JSON.stringify(given)}.`;
    if (!mark) invalid(`${marked} Give a unit, "minor" or "major", and either a currency or a currencyField.`);
    else if ('currency' in mark && !CURRENCIES.has(mark.currency.toUpperCase()))
      invalid(`${marked} The currency must be an ISO 4217 code, such as "EUR".`);
    else if ('currencyField' in mark && !fields.has(mark.currencyField))
      invalid(`${marked} It has no field named "${mark.currencyField}".`);
  }
  return marks.length > 0 ? (z.toJSONSchema(schema, { io, unrepresentable: 'any' }) as Json) : undefined;
}

export function moneySchemasOf(input: z.ZodType, steps: Task[], draftStep: Task): MoneySchemas | undefined {
  const ofInput = withMoney('The input', input, 'input');
  const outputs = steps.flatMap(({ name, output }) => {
    const schema = withMoney(`The output of ${name}`, output, 'output');
    return schema ? [[name, schema] as const] : [];
  });
  const { [draftStep.name]: draft, ...facts } = Object.fromEntries(outputs);
  return ofInput || outputs.length > 0 ? { input: ofInput, draft, facts } : undefined;
}
