/** How the pages write what only they show. */

import type { RequestRecord } from '../../../workflows/core/protocol/record.js';
import { labelOf } from '../../../workflows/core/record/field-names.js';
import { reveal } from '../../../workflows/core/record/wording.js';

export { labelOf };

const FAILED_CHECK = /(?<=The draft failed the check )[\w.-]+(?=\.(?:\s|$))/g;
const OVERRIDDEN_CHECKS = /(?<= overrode )[\w.-]+(?:, [\w.-]+)*(?=: )/g;

const checkNames = (codes: string): string => codes.replace(/[\w.-]+/g, (code) => `“${labelOf(code)}”`);

/** A run's own sentences, which are stored with the codes of its checks. */
export const inWords = (text: string): string =>
  reveal(text).replace(FAILED_CHECK, checkNames).replace(OVERRIDDEN_CHECKS, checkNames);

/** What people approve is shown as the job wrote it. Any other question is the run's own. */
export const questionOf = ({ kind, question }: Pick<RequestRecord, 'kind' | 'question'>): string =>
  kind === 'confirmation' ? reveal(question) : inWords(question);

/** Rounded down, so that nobody is promised time that they do not have. */
export function spanOf(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export const percentOf = (rate: number): string => `${Math.round(rate * 100)}%`;

export const withCommas = (count: number): string => count.toLocaleString('en');

export const costOf = (cost: number): number => Number(cost.toPrecision(4));

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export const dayAndTime = (at: string): string => CLOCK.format(new Date(at));
