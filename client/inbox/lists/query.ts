/** What the lists can be asked for. */

import { z } from 'zod';
import { REQUEST_KINDS } from '../../../workflows/core/approval/request.js';
import { ENDINGS } from '../../../workflows/core/record/listing.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { normalise, type Person } from '../../../workflows/core/values/people.js';
import { Refused } from '../refused.js';

const MAX_SEARCH_LENGTH = 500;

const text = (most: number) =>
  z
    .string()
    .trim()
    .max(most)
    .regex(/^\P{Cc}*$/u, 'Control characters cannot be searched for')
    .optional();

const Moment = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'Not a date such as 2027-01-31 or 2027-01-31T09:00:00Z')
  .transform((given) => new Date(given))
  // Temporal counts nanoseconds in 64 bits.
  .refine((date) => date.getUTCFullYear() >= 1970 && date.getUTCFullYear() < 2200, 'Not between 1970 and 2200')
  .optional();

export const ListQuery = z.object({
  search: text(MAX_SEARCH_LENGTH),
  job: text(BOUNDS.nameLength),
  kind: z.enum(REQUEST_KINDS).optional(),
  status: z.enum(ENDINGS).optional(),
  person: text(BOUNDS.personLength),
  from: Moment,
  to: Moment,
  order: z.enum(['newest', 'oldest', 'deadline']).default('newest'),
  scope: z.enum(['mine', 'all']).default('mine'),
  pageSize: z.coerce.number().int().min(1).max(500).default(25),
  pageToken: z.string().optional(),
});

/** Without `reader`, everyone's. */
export type ListFilter = Omit<z.output<typeof ListQuery>, 'scope'> & { reader?: Person };

/** Whether each word of a search is somewhere in a text, in any letter case. The text must be normalised. */
export function matcherOf(search = ''): (text: string) => boolean {
  const words = normalise(search).split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

/** A token says where the last page ended, so any inbox can go on from it. */
export const tokenOf = (place: unknown): string => Buffer.from(JSON.stringify(place)).toString('base64url');

export function placeOf<Place>(schema: z.ZodType<Place>, token: string): Place {
  try {
    return schema.parse(JSON.parse(Buffer.from(token, 'base64url').toString()));
  } catch (cause) {
    throw new Refused('invalid_input', "pageToken is not a page's nextPageToken.", { cause });
  }
}
