import { CountersignError } from './error.js';
import { type Json, shorten } from './json.js';

/** A number that JavaScript would turn into a neighbour, as it does a long account number. */
export interface InexactNumber {
  path: (string | number)[];
  /** As it was written. */
  digits: string;
  /** Where in the text it starts. */
  offset: number;
}

const SHOWN_LENGTH = 80;
const ADVICE = 'Put it in quotes';

/** One spelling for each magnitude: `1.50`, `15e-1` and `0.15E1` all give `15e1`. */
function magnitudeOf(digits: string): string {
  const [, whole = '', fraction = '', exponent = '0'] = /^-?(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(digits) ?? [];
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return '0';
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return `${all.slice(first, end)}e${whole.length - first + Number(exponent)}`;
}

function isExact(digits: string): boolean {
  const value = Number(digits);
  // Some long whole numbers survive, but a sender in JavaScript may have rounded them. An exponent marks a measurement.
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && !/e/i.test(digits)) return false;
  return String(value) === digits || (Number.isFinite(value) && magnitudeOf(String(value)) === magnitudeOf(digits));
}

/** One pattern for a whole string would overflow the stack on a long one. */
function endOfString(text: string, start: number): number {
  const stop = /\\.|"/g;
  stop.lastIndex = start + 1;
  for (let found = stop.exec(text); found; found = stop.exec(text)) {
    if (found[0] === '"') return stop.lastIndex;
  }
  return text.length;
}

/** The numbers in a valid JSON text that would not be the same once parsed and written again. */
export function* inexactNumbersIn(text: string): Generator<InexactNumber> {
  const token = /-?\d[\d.eE+-]*|["{}[\],:]/g;
  // An index for each open list, and for each open object its key, still in quotes.
  const open: (string | number)[] = [];
  let lastString = '';
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const [word] = found;
    const place = open.at(-1);
    if (word === '"') {
      token.lastIndex = endOfString(text, found.index);
      lastString = text.slice(found.index, token.lastIndex);
    } else if (word === '{' || word === '[') open.push(word === '[' ? 0 : '""');
    else if (word === '}' || word === ']') open.pop();
    else if (word === ':') open[open.length - 1] = lastString;
    else if (word === ',') open[open.length - 1] = typeof place === 'number' ? place + 1 : '""';
    else if (!isExact(word)) {
      const path = open.map((key): string | number => (typeof key === 'number' ? key : JSON.parse(key)));
      yield { path, digits: word, offset: found.index };
    }
  }
}

const placeOf = (path: InexactNumber['path']): string =>
  path.length > 0 ? ` in "${shorten(path.join('.'), SHOWN_LENGTH)}"` : '';

/** Names the number and its field, as a clause. */
export function describeInexact({ path, digits }: Omit<InexactNumber, 'offset'>): string {
  return `the number ${shorten(digits, SHOWN_LENGTH)}${placeOf(path)} cannot be kept exactly. ${ADVICE}`;
}

/** `JSON.parse` for text from outside. It also throws `invalid_input`, naming the first number that it would change. */
export function parseExactJson(text: string): Json {
  const value: Json = JSON.parse(text);
  const [inexact] = inexactNumbersIn(text);
  if (inexact) throw new CountersignError('invalid_input', describeInexact(inexact));
  return value;
}
