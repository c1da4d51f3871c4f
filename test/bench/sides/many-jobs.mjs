/** A stock worker with many jobs, whose runs others start. */

import { installRuntime, startWorker } from 'countersign/worker';
import { refundJob } from './job.mjs';

export const jobNamed = (index, queue) => refundJob({ name: `refund_${index}`, queue, auto: true });

export async function open({ count, queue, address, namespace }) {
  installRuntime({ level: 'error' });
  await startWorker({ jobs: Array.from({ length: count }, (_, index) => jobNamed(index, queue)), address, namespace });
}
