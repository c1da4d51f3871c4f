/** A draft's fields, as people read them. */

import { reveal } from './wording.js';

/** `refundTo` and `refund_to` become "Refund to". A key that is no identifier stays as it is. */
export function labelOf(key: string): string {
  if (!/^[a-z][a-zA-Z0-9_]*$/.test(key)) return reveal(key);
  const spaced = key.replace(/([a-z0-9])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  return (spaced.charAt(0).toUpperCase() + spaced.slice(1).toLowerCase()).replace(/\bid(s?)\b/gi, 'ID$1');
}

/** `lines.1.qty` becomes "Lines › Item 2 › Qty". */
export const nameOfPath = (path: string): string =>
  path
    .split('.')
    .map((key) => (/^\d+$/.test(key) ? `Item ${Number(key) + 1}` : labelOf(key)))
    .join(' › ');

/** A failed check comes as "code: message", and may have no message of its own. */
export const checkInWords = (message: string): string =>
  message.replace(/^([\w-]+): (?:.* check \1\.$)?/, (_, code: string) => `${labelOf(code)}. `).trim();
