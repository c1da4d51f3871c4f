import type { VNode } from 'preact';
import { reveal } from '../../../workflows/core/record/wording.js';
import { changesBetween } from '../../../workflows/core/values/changes.js';
import { isObject, type Json, shorten } from '../../../workflows/core/values/json.js';
import { labelOf } from './words.js';

/** Deeper than this, indentation would leave no room for the values. */
const MAX_DEPTH = 3;
/** Longer text goes under its label, where it has the whole width. */
const LONG_TEXT = 120;
const MAX_CHANGE_LENGTH = 300;

const fieldAt = (value: Json | undefined, path: string[]): Json | undefined =>
  path.reduce<Json | undefined>(
    (part, key) => (isObject(part) && Object.hasOwn(part, key) ? part[key] : undefined),
    value,
  );

/** All of a value, as text. Nothing is folded away, since what people approve is what they saw. */
export function Value({ value, depth = 0 }: { value: Json; depth?: number }): VNode {
  if (value === null) return <span class="absent">none</span>;
  if (typeof value === 'boolean') return <span class="flag">{value ? 'Yes' : 'No'}</span>;
  if (typeof value === 'number') return <span class="number">{value}</span>;
  if (Object.keys(value).length === 0) return <span class="absent">empty</span>;
  if (typeof value === 'string') {
    return <span class={value.length > LONG_TEXT ? 'text long' : 'text'}>{reveal(value)}</span>;
  }
  if (depth > MAX_DEPTH) return <code class="text">{reveal(JSON.stringify(value))}</code>;
  if (Array.isArray(value)) {
    return (
      <ol class="items">
        {value.map((item, index) => (
          <li key={index}>
            <Value value={item} depth={depth + 1} />
          </li>
        ))}
      </ol>
    );
  }
  return (
    <dl class="fields">
      {Object.entries(value).map(([key, field]) => (
        <div key={key}>
          <dt title={key}>{labelOf(key)}</dt>
          <dd>
            <Value value={field} depth={depth + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

const brief = (value: Json | undefined): string =>
  value === undefined ? 'not set' : reveal(shorten(JSON.stringify(value), MAX_CHANGE_LENGTH));

export function Changes({ before, after }: { before: Json; after: Json }): VNode {
  const changes = changesBetween(before, after);
  if (changes.length === 0) return <p class="meta">The draft stayed the same.</p>;
  return (
    <ul class="changes">
      {changes.map(({ path, to }) => (
        <li key={path.join('\n')}>
          {path.map(labelOf).join(' › ') || 'Draft'} <del>{brief(fieldAt(before, path))}</del> → <ins>{brief(to)}</ins>
        </li>
      ))}
    </ul>
  );
}
