import { reveal } from '../../../workflows/core/record/wording.js';

/** `refundTo` and `refund_to` become "Refund to". A key that is no identifier stays as it is. */
export function labelOf(key: string): string {
  if (!/^[a-z][a-zA-Z0-9_]*$/.test(key)) return reveal(key);
  const spaced = key.replace(/([a-z0-9])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  return (spaced.charAt(0).toUpperCase() + spaced.slice(1).toLowerCase()).replace(/\bid(s?)\b/gi, 'ID$1');
}

/** Rounded down, so that nobody is promised time that they do not have. */
export function spanOf(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export const percentOf = (rate: number): string => `${Math.round(rate * 100)}%`;
