import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { CountersignError } from '../../workflows/core/values/error.js';

const STATUSES = {
  invalid_input: 400,
  invalid_option: 400,
  signed_out: 401,
  unauthorized: 401,
  forbidden: 403,
  other_person: 403,
  not_found: 404,
  key_conflict: 409,
  too_large: 413,
  wrong_host: 421,
  rate_limited: 429,
  unexpected: 500,
  no_worker: 503,
  not_set_up: 503,
  unreachable: 503,
} as const satisfies Record<string, ContentfulStatusCode>;

export type RefusalCode = keyof typeof STATUSES;

/** The button on the page that tells of a refusal. */
export interface WayOut {
  label: string;
  href: string;
}

/** The client's own words are for whoever runs it: they name addresses, settings and error codes. */
const OUTAGES: Partial<Record<RefusalCode, string>> = {
  unreachable: 'The inbox cannot reach the service that keeps its requests. Try again shortly.',
  not_set_up: 'The inbox is not fully set up. Its log says what is missing.',
};

/** Why a call was not served, in words fit for the person who made it. */
export class Refused extends HTTPException {
  readonly code: RefusalCode;
  readonly wayOut?: WayOut;

  constructor(code: RefusalCode, message: string, options?: ErrorOptions & { wayOut?: WayOut }) {
    super(STATUSES[code], { message, cause: options?.cause });
    this.code = code;
    this.wayOut = options?.wayOut;
  }
}

export const isOutage = ({ code }: Refused): boolean => code in OUTAGES;

export function asRefused(error: unknown): Refused {
  if (error instanceof Refused) return error;
  const { name, code, message } = Object(error) as CountersignError;
  if (name === 'CountersignError' && code in STATUSES) {
    return new Refused(code as RefusalCode, OUTAGES[code as RefusalCode] ?? message, { cause: error });
  }
  return new Refused('unexpected', "Something went wrong. The inbox's log has the details.", { cause: error });
}
