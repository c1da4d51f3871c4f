import { resultWithin } from '../time-limit.js';

/** Just under the time-out of the local activity that makes the call, whose own failure could name no function. */
const LIMIT_MS = 9000;

export class NoAnswer extends Error {
  constructor() {
    super(`It gave no answer within ${LIMIT_MS / 1000} seconds.`);
  }
}

/**
 * Calls a user's pure function, such as a check, and throws `NoAnswer` if it hangs. Functions that one activity calls in
 * turn share the time: give each the same `startedAt`, from `performance.now()`.
 */
export async function callPure<Result>(
  pure: () => Result | PromiseLike<Result>,
  startedAt: number = performance.now(),
): Promise<Result> {
  const answering = Promise.resolve(pure()).then((result) => ({ result }));
  const answer = await resultWithin(Math.max(0, startedAt + LIMIT_MS - performance.now()), answering);
  if (!answer) throw new NoAnswer();
  return answer.result;
}
