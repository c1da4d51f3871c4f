import { APICallError, LoadAPIKeyError } from 'ai';
import { TaskError } from '../../definitions/errors.js';
import { retryAfterMs } from '../../retry-after.js';

/** What servers that imitate OpenAI's send in place of `stop`. */
const OTHER_STOPS = /^(eos|eos_token|end_turn|stop|stop_sequence|complete)$/i;

/** Any other end means that the model did not say all it had to, even where what it said is valid. */
export function assertFinished({
  finishReason,
  rawFinishReason = '',
}: {
  finishReason: string;
  rawFinishReason?: string;
}): void {
  if (finishReason === 'stop' || (finishReason === 'other' && OTHER_STOPS.test(rawFinishReason))) return;
  const message =
    finishReason === 'length'
      ? "The model's answer was truncated at the token limit."
      : `The model did not finish its answer (${finishReason}).`;
  throw new TaskError(message, { kind: finishReason === 'error' ? 'transient' : 'invalid_output' });
}

/** Says whether asking the same model again can help. */
export function explainModelError(error: unknown): unknown {
  if (LoadAPIKeyError.isInstance(error)) return new TaskError(error.message, { kind: 'permanent' });
  // The AI SDK reports a key that its own gateway refused under one of these names, without the HTTP error.
  if (error instanceof Error && ['GatewayAuthenticationError', 'GatewayError'].includes(error.name)) {
    return new TaskError('The AI Gateway refused the key.', { kind: 'permanent' });
  }
  // A routing provider wraps the HTTP error in one of its own.
  const call = [error, (error as Error | undefined)?.cause].find(APICallError.isInstance);
  if (!call) return error;
  const status = call.statusCode;
  // The body is left out here, because providers quote the key in it.
  if (status === 401 || status === 403) {
    return new TaskError(`The model's provider refused the key (HTTP ${status}).`, { kind: 'permanent' });
  }
  return new TaskError(`The model's provider failed${status ? ` with HTTP ${status}` : ''}: ${call.message}`, {
    // With a status of 200, the body broke off or was garbled.
    kind: call.isRetryable || status === 200 ? 'transient' : 'permanent',
    retryAfterMs: retryAfterMs(call.responseHeaders ?? {}, Date.now()),
  });
}
