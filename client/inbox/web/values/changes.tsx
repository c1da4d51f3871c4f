/** What changed, old beside new. No change is cut short: only words that stayed the same are left out. */

import type { VNode } from 'preact';
import type { RunRecord } from '../../../../workflows/core/protocol/record.js';
import type { Evidence, FactsChange } from '../../../../workflows/core/record/hindsight.js';
import { reveal } from '../../../../workflows/core/record/wording.js';
import type { Json } from '../../../../workflows/core/values/json.js';
import { inWords, labelOf } from '../words.js';
import { type Difference, differencesBetween, passagesBetween, type Side } from './differences.js';
import { Value } from './value.js';

/** Shorter texts read better whole, the old one and then the new. */
const SHORT_TEXT = 40;
const CONTEXT = 60;

interface Compared {
  before: Json;
  after: Json;
  /** Says which fields are money. */
  schema?: Json;
  /** What the two values are, where they are not a draft. */
  name?: string;
}

function abridged(text: string, isFirst: boolean, isLast: boolean): string {
  const letters = [...text];
  if (letters.length < 3 * CONTEXT) return text;
  const head = isFirst ? '' : letters.slice(0, CONTEXT).join('').replace(/ \S*$/, ' ');
  const tail = isLast ? '' : letters.slice(-CONTEXT).join('').replace(/^\S* /, ' ');
  return `${head}…${tail}`;
}

const Words = ({ before, after }: { before: string; after: string }): VNode => (
  <p class="text">
    {passagesBetween(reveal(before), reveal(after)).map(({ text, is }, index, { length }) => {
      if (is === 'kept') return abridged(text, index === 0, index === length - 1);
      return is === 'added' ? <ins key={index}>{text}</ins> : <del key={index}>{text}</del>;
    })}
  </p>
);

function Sides({ difference: { before, after }, of }: { difference: Difference; of: Compared }): VNode {
  const [old, fresh] = [before?.value, after?.value];
  if (typeof old === 'string' && typeof fresh === 'string' && Math.min(old.length, fresh.length) > SHORT_TEXT) {
    return <Words before={old} after={fresh} />;
  }
  // Or the text "1" and the number 1 would look the same.
  const quoted = before && after && typeof old !== typeof fresh && old !== null && fresh !== null;
  const shown = ({ path, value }: Side, whole: Json): VNode =>
    quoted && typeof value === 'string' ? (
      <Value value={`"${value}"`} />
    ) : (
      <Value value={whole} schema={of.schema} path={path} />
    );
  return (
    <>
      {before && <del>{shown(before, of.before)}</del>} {before && after && '→'}{' '}
      {after && <ins>{shown(after, of.after)}</ins>}
    </>
  );
}

function placeOf({ before, after }: Difference, name?: string): string {
  const path = [name ?? [], (after ?? before)?.path ?? []].flat();
  const place = path.map((key) => (typeof key === 'number' ? `Item ${key + 1}` : labelOf(key))).join(' › ') || 'Draft';
  return before && after ? place : `${place}, ${after ? 'added' : 'removed'}`;
}

const rowsOf = (compared: Compared): VNode[] =>
  differencesBetween(compared.before, compared.after).map((difference, index) => (
    <li key={`${compared.name} ${index}`}>
      <span class="place">{placeOf(difference, compared.name)}</span> <Sides difference={difference} of={compared} />
    </li>
  ));

export function Changes(compared: Compared): VNode {
  const rows = rowsOf(compared);
  return rows.length > 0 ? <ul class="changes">{rows}</ul> : <p class="meta">The draft stayed the same.</p>;
}

const hashesOf = ({ links = [] }: Evidence): Json =>
  Object.fromEntries(links.map(({ label, sha256 = null }) => [label, sha256]));

function factRows({ before, after }: FactsChange, { moneySchemas }: RunRecord): VNode[] {
  const names = new Set([...Object.keys(before.facts), ...Object.keys(after.facts)]);
  const facts = [...names].map((name) => ({
    name,
    before: before.facts[name] ?? null,
    after: after.facts[name] ?? null,
    schema: moneySchemas?.facts[name],
  }));
  return [...facts, { name: 'hashOfTheEvidence', before: hashesOf(before), after: hashesOf(after) }].flatMap(rowsOf);
}

/** A reason lists changed facts in brief, for media that have only text. */
const LISTED_CHANGES = /(?<=facts changed:).*/s;

/** Why an approval lapsed, with the changes in full where the record holds the facts. */
export function Cause({ text, facts, record }: { text: string; facts?: FactsChange; record: RunRecord }): VNode {
  const rows = facts && LISTED_CHANGES.test(text) ? factRows(facts, record) : [];
  if (rows.length === 0) return <p class="text">{inWords(text)}</p>;
  return (
    <>
      <p class="text">{inWords(text.replace(LISTED_CHANGES, ''))}</p>
      <ul class="changes">{rows}</ul>
    </>
  );
}
