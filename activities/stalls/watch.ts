import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import { Context } from '@temporalio/activity';
import { BEAT_DEADLINE_MS, type Order, SENDING, type Server, type ThreadData, TICK_MS, TICKS } from './protocol.js';

/** An activity that waited this long to be started may have been given up on by Temporal. */
const LONG_STALL_MS = 5000;

export const sharedIntegers = (length: number): Int32Array =>
  new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));

/** The main thread's side of the thread that beats while it is blocked. That thread starts with the first order. */
export class StallWatch {
  readonly #threadFile: string;
  readonly #server: Server;
  readonly #shared = sharedIntegers(2);
  #started?: { thread: Worker; orders: MessagePort; ticking: NodeJS.Timeout };
  #tickedAt = Infinity;
  #resumedAt = -Infinity;

  constructor(threadFile: string, server: Server) {
    this.#threadFile = threadFile;
    this.#server = server;
  }

  #tick(): void {
    const now = performance.now();
    if (now - this.#tickedAt > LONG_STALL_MS) this.#resumedAt = now;
    this.#tickedAt = now;
    Atomics.add(this.#shared, TICKS, 1);
  }

  #start(): { thread: Worker; orders: MessagePort; ticking: NodeJS.Timeout } {
    const { port1: orders, port2 } = new MessageChannel();
    const workerData: ThreadData = { server: this.#server, orders: port2, shared: this.#shared };
    // A loader among the process's own flags would need the main thread.
    const thread = new Worker(this.#threadFile, { workerData, transferList: [port2], execArgv: [] });
    const { log } = Context.current();
    thread.on('error', (error) => log.warn('Code that blocks the process gets no heartbeats', { error }));
    thread.unref();
    this.#tick();
    return { thread, orders, ticking: setInterval(() => this.#tick(), TICK_MS).unref() };
  }

  stalledLately(): boolean {
    if (this.#started) this.#tick();
    return performance.now() - this.#resumedAt < LONG_STALL_MS;
  }

  order(id: number, order: Order): void {
    this.#started ??= this.#start();
    this.#started.orders.postMessage([id, order]);
  }

  /** Returns once no heartbeat is on its way under that order. It blocks only just after a stall. */
  withdraw(id: number): void {
    this.#started?.orders.postMessage([id]);
    Atomics.wait(this.#shared, SENDING, 1, 2 * BEAT_DEADLINE_MS);
  }

  async close(): Promise<void> {
    clearInterval(this.#started?.ticking);
    await this.#started?.thread.terminate();
  }
}
