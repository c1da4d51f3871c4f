/** Turns the SDK's errors into faults that name their cause. */

import { isGrpcServiceError, NamespaceNotFoundError, ValueError, WorkflowNotFoundError } from '@temporalio/client';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { Settings } from './settings.js';

const GRPC = {
  cancelled: 1,
  invalid: 3,
  deadline: 4,
  notFound: 5,
  denied: 7,
  busy: 8,
  noPoller: 9,
  unimplemented: 12,
  unavailable: 14,
  unauthenticated: 16,
};

function grpcCauseOf(error: unknown): { code: number; details: string } | undefined {
  if (isGrpcServiceError(error)) return error;
  return error instanceof Error ? grpcCauseOf(error.cause) : undefined;
}

/** How a worker refuses a query that must be sent again. */
export const OVERTAKEN_QUERY = 'The run has moved on since this query was sent. Ask again.';

/** Call it within a deadline. */
export function untilCurrent<Reply>(query: () => Promise<Reply>): Promise<Reply> {
  return query().catch((error: Error) =>
    error.message.includes(OVERTAKEN_QUERY) ? untilCurrent(query) : Promise.reject(error),
  );
}

/** The server was reached, and no worker has replied in time. A native connection reports its deadline as cancelled. */
export function isUnanswered(error: unknown): boolean {
  return [GRPC.cancelled, GRPC.deadline, GRPC.busy, GRPC.noPoller].includes(grpcCauseOf(error)?.code ?? 0);
}

export function unreachable({ address, tls, apiKey }: Settings['connectionOptions'], cause: unknown): CountersignError {
  const text = grpcCauseOf(cause)?.details || (cause as Error).message;
  // The native connection prints a Rust value, whose last quoted part is the cause.
  const reason = /^tonic::.*"([^"]+)"/.exec(text)?.[1] ?? text.split('\n')[0];
  const advice =
    tls || apiKey
      ? `Temporal at ${address} does not answer, or refuses access. Check TEMPORAL_API_KEY, the TEMPORAL_TLS variables and the address.`
      : `Temporal does not answer at ${address}. Start one with "countersign dev", or set TEMPORAL_ADDRESS.`;
  return new CountersignError('unreachable', `${advice} (${reason})`, { cause });
}

export function noWorker(taskQueue: string): CountersignError {
  const job = /^countersign\/(.*)/.exec(taskQueue)?.[1];
  const advice = 'Check the name, or start one with "countersign dev FILE" or "countersign worker FILE".';
  const message = job ? `No worker serves the job "${job}". ${advice}` : `No worker serves the queue "${taskQueue}".`;
  return new CountersignError('no_worker', message);
}

/** Temporal has seen a worker lately, but none replies. */
export class SilentWorker extends CountersignError {
  constructor(taskQueue: string) {
    super('no_worker', `No worker on the queue "${taskQueue}" replies. It has just stopped, or it is overloaded.`);
  }
}

export function explained(cause: unknown): unknown {
  const fault = (code: CountersignError['code'], message: string): Error =>
    new CountersignError(code, message, { cause });
  if (cause instanceof CountersignError) return cause;
  if (cause instanceof WorkflowNotFoundError) {
    const hint = cause.workflowId.includes('/') ? '' : " A run's id is JOB/KEY.";
    return fault('not_found', `There is no run "${cause.workflowId}".${hint}`);
  }
  if (cause instanceof NamespaceNotFoundError) {
    return fault('not_set_up', `Temporal has no namespace "${cause.namespace}". Check TEMPORAL_NAMESPACE.`);
  }
  if (cause instanceof ValueError && cause.message.startsWith('Unknown encoding')) {
    return fault('not_set_up', 'The data was written with a payload codec. Name it in COUNTERSIGN_CODEC.');
  }
  const { code, details = '' } = grpcCauseOf(cause) ?? {};
  const [, namespace] = /^Namespace (.*) is not found/.exec(details) ?? [];
  if (namespace) return explained(new NamespaceNotFoundError(namespace));
  if (code === GRPC.unavailable) return fault('unreachable', `Temporal stopped answering. (${details})`);
  if (code === GRPC.denied || code === GRPC.unauthenticated) {
    return fault('unreachable', `Temporal refused access. Check TEMPORAL_API_KEY or the certificates. (${details})`);
  }
  if (lacksAttributes(cause)) {
    return fault('not_set_up', `The namespace lacks Countersign's search attributes. A worker adds them as it starts.`);
  }
  return cause;
}

export const lacksAttributes = (error: unknown): boolean =>
  /search attribute.*Countersign[A-Z]|Countersign[A-Z].*search attribute/i.test(grpcCauseOf(error)?.details ?? '');

/** The time-skipping server lists nothing. */
export const lacksIndex = (error: unknown): boolean => grpcCauseOf(error)?.code === GRPC.unimplemented;

export function isIdTooLong(error: unknown): boolean {
  const { code, details = '' } = grpcCauseOf(error) ?? {};
  return code === GRPC.invalid && /length exceeds/i.test(details);
}

export function unlessNotFound(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/** For calls whose fault the SDK leaves as the server gave it, such as fetching a history. */
export const isNotFound = (error: unknown): boolean => grpcCauseOf(error)?.code === GRPC.notFound;
