/** Reads a shop and its cases, and names whatever is wrong with them. */

import { join } from 'node:path';
import { z } from 'zod';
import { at, readLines, textOf } from '../support/files.js';
import { Customer, Order, Refund, Request, type Shop } from './shop.js';

export interface Case {
  request: Request;
  /** For the summary only. The job never sees it. */
  expected?: Refund;
}

const Expectation = z.object({ expected: Refund.nullish() });

function byId<Value>(file: string, schema: z.ZodType<Value>): Map<string, Value> {
  return at(file, () => new Map(Object.entries(z.record(z.string(), schema).parse(JSON.parse(textOf(file))))));
}

export function readShop(directory: string): Shop {
  return {
    orders: byId(join(directory, 'orders.json'), Order),
    customers: byId(join(directory, 'users.json'), Customer),
  };
}

export function readCases(file: string): Case[] {
  return readLines(file, (value) => ({
    request: Request.parse(value),
    expected: Expectation.parse(value).expected ?? undefined,
  }));
}
