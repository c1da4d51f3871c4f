export { labelOf } from '../../../workflows/core/record/field-names.js';

/** Rounded down, so that nobody is promised time that they do not have. */
export function spanOf(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export const percentOf = (rate: number): string => `${Math.round(rate * 100)}%`;
