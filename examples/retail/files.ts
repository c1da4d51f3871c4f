/** Reads a shop and its cases, and names whatever is wrong with them. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Customer, Order, Refund, Request, type Shop } from './shop.js';

export interface Case {
  request: Request;
  /** For the summary only. The job never sees it. */
  expected?: Refund;
}

const Expectation = z.object({ expected: Refund.nullish() });

function at<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const message = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`${place}: ${message.split('\n').slice(0, 6).join(' ')}`);
  }
}

const textOf = (file: string): string => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));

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
  const lines = at(file, () => textOf(file)).split(/\r\n?|\n/);
  return lines.flatMap((line, index) => {
    if (!line.trim()) return [];
    return at(`${file}, line ${index + 1}`, () => {
      const value: unknown = JSON.parse(line);
      return { request: Request.parse(value), expected: Expectation.parse(value).expected ?? undefined };
    });
  });
}
