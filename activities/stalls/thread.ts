/** A thread that sends the activities' heartbeats while users' code blocks the main one. */

import { setTimeout as sleep } from 'node:timers/promises';
import { receiveMessageOnPort, workerData } from 'node:worker_threads';
import type { Connection } from '@temporalio/client';
import { ACCEPTED, BEAT_DEADLINE_MS, type Order, SENDING, SENT, type ThreadData, TICK_MS, TICKS } from './protocol.js';

const STALLED_AFTER_MS = 1500;
/** Covers work that has no time-out of its own, and happens to run beside code that never returns. */
const LONGEST_UNTIMED_STALL_MS = 300_000;

const { server, orders: port, shared } = workerData as ThreadData;
const orders = new Map<number, Order>();

function readOrders(): void {
  for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) {
    const [id, order] = next.message as [number, Order?];
    if (order) orders.set(id, order);
    else orders.delete(id);
  }
}

async function beat(connection: Connection, { request, counts }: Order): Promise<void> {
  Atomics.add(counts, SENT, 1);
  await connection.workflowService.recordActivityTaskHeartbeat(request);
  Atomics.add(counts, ACCEPTED, 1);
}

async function beatAll(connection: Connection, stalledMs: number): Promise<void> {
  // In this order: the main thread withdraws an order and then looks at the flag, so one of the two sees the other.
  Atomics.store(shared, SENDING, 1);
  readOrders();
  const due = [...orders.values()].filter(({ untilMs }) =>
    untilMs === Infinity ? stalledMs < LONGEST_UNTIMED_STALL_MS : Date.now() < untilMs,
  );
  await connection.withDeadline(Date.now() + BEAT_DEADLINE_MS, () =>
    Promise.allSettled(due.map((order) => beat(connection, order))),
  );
  Atomics.store(shared, SENDING, 0);
  Atomics.notify(shared, SENDING);
}

let connection: Connection | undefined;
let ticks = 0;
let tickedAt = performance.now();
for (;;) {
  await sleep(TICK_MS);
  readOrders();
  if (Atomics.load(shared, TICKS) !== ticks) [ticks, tickedAt] = [Atomics.load(shared, TICKS), performance.now()];
  const stalledMs = performance.now() - tickedAt;
  if (stalledMs < STALLED_AFTER_MS || orders.size === 0) continue;
  // Most workers never stall, and so never load a second client. Its own retries could outlast the deadline.
  connection ??= (await import('@temporalio/client')).Connection.lazy({ ...server, interceptors: [] });
  await beatAll(connection, stalledMs);
  await sleep(TICK_MS);
}
