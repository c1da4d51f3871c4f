import { shorten } from '../workflows/core/values/json.js';

export const HIDDEN = '[hidden]';
export const SECRET_NAME =
  /(key|key_data|token|secret|password|passwd|credentials?|authorization|cookie|webhook_url)$/i;
/** Shorter values are words such as "true", which would blot out ordinary text. */
const MIN_SECRET_LENGTH = 8;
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

/** All of an error that may enter a history: no stack, no attached request, no credentials. */
export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message || error.name : String(error);
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause.message : '';
  return shorten(hideSecrets(text.includes(cause) ? text : `${text}: ${cause}`), 1000);
}
