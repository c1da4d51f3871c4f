import { shorten } from '../workflows/core/values/json.js';

export const HIDDEN = '[hidden]';
export const SECRET_NAME =
  /(key|key_data|token|secret|password|passwd|credentials?|authorization|cookie|webhook_url)$/i;
/** Shorter values are words such as "true", which would blot out ordinary text. */
const MIN_SECRET_LENGTH = 8;
/** Of one error and all those within it. */
const MOST_REASONS = 20;
const CREDENTIALS =
  /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,500}(?=@)|(\b(?:Bearer|Basic) )[\w.~+/=-]{16,}|([?&][\w-]{0,30}(?:key|token|secret|password|signature)=)[^\s&"']+/gi;

export function environmentSecrets(): string[] {
  return Object.entries(process.env)
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value = '']) => value.trim())
    .filter((value) => value.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
}

export function hideSecrets(text: string, secrets: string[] = environmentSecrets()): string {
  return secrets
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(CREDENTIALS, `$1$2$3${HIDDEN}`);
}

/** The fields that may give a reason. Anything can be thrown, such as a proxy or an object whose getter throws. */
function readThrown(thrown: unknown): { text: string; label: string; within: unknown[] } {
  try {
    if (thrown !== Object(thrown)) return { text: String(thrown), label: '', within: [] };
    const { message, name, code, cause, error, suppressed, reason, errors } = thrown as Record<string, unknown>;
    const listed = [message, errors].flatMap((list) => (Array.isArray(list) ? list.slice(0, MOST_REASONS) : []));
    const within = [cause, error, suppressed, reason, ...listed];
    const label = [code, name].find((word) => typeof word === 'string');
    const text = typeof message === 'string' ? message : '';
    return { text, label: label ?? '', within: within.filter((part) => part != null) };
  } catch {
    return { text: '', label: '', within: [] };
  }
}

/** An error's message, then those of its causes and of an `AggregateError`'s errors, where they add something. */
function reasonOf(thrown: unknown, seen: Set<unknown>): string {
  if (seen.has(thrown) || seen.size >= MOST_REASONS) return '';
  seen.add(thrown);
  const { text, label, within } = readThrown(thrown);
  const reasons = [...new Set(within.map((part) => reasonOf(part, seen)))].filter((reason) => !text.includes(reason));
  const inner = reasons.join('; ');
  // A wrapper often repeats its cause's message.
  return text && inner && !inner.startsWith(`${text}: `) ? `${text}: ${inner}` : inner || text || label;
}

/** For what is no error, such as a list of reasons. */
function ownWords(thrown: unknown): string {
  try {
    return String(thrown).replace(/^\[object \w+\]$/, '');
  } catch {
    return '';
  }
}

/** All of an error that may enter a history: no stack, no attached request, no credentials. It never throws. */
export function messageOf(error: unknown): string {
  const reason = hideSecrets(reasonOf(error, new Set()) || ownWords(error)) || 'An error with no message.';
  // Half of a surrogate pair cannot be encoded for Temporal, and would end the worker.
  return shorten(reason, 1000).replace(/\p{Cs}/gu, '\ufffd');
}
