import { brief } from '../core/values/change-words.js';
import { changesBetween } from '../core/values/changes.js';
import type { Json } from '../core/values/json.js';

/** As 0.1.0 told approvers of a change. Its runs' records must go on saying what those people read. */
export const format1WordsFor = (before: Json | undefined, after: Json | undefined, name: string): string[] =>
  changesBetween(before, after, [name]).map(({ path, to }) => `${path.join('.')} is now ${brief(to)}`);
