import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { Refused } from './refused.js';
import type { Purpose, Seal } from './seal.js';

/** Browsers drop a longer cookie without a word. */
const MAX_COOKIE_LENGTH = 3800;

export interface SealedCookie<Value> {
  read(context: Context): Promise<Value | undefined>;
  write(context: Context, value: Value): Promise<void>;
  clear(context: Context): void;
}

export function sealedCookie<Value extends object>(
  { seal, url }: { seal: Seal; url: URL },
  purpose: Purpose,
  lifeSeconds: number,
): SealedCookie<Value> {
  const secure = url.protocol === 'https:';
  // Cookies ignore ports, and two inboxes on one machine must not sign each other out.
  const name = `${secure ? '__Host-' : ''}countersign-${purpose}${url.port && `-${url.port}`}`;
  // Two hold Entra's 200 group ids, and stay within the 8 KiB that proxies allow a header.
  const names = [name, `${name}.2`];
  const options = { path: '/', httpOnly: true, sameSite: 'Lax', secure } as const;
  return {
    read: (context) => seal.open(purpose, names.map((part) => getCookie(context, part) ?? '').join('')),
    async write(context, value) {
      const token = await seal.close(purpose, value, lifeSeconds);
      if (token.length > MAX_COOKIE_LENGTH * names.length) {
        throw new Refused(
          'too_large',
          'You are in too many groups. Have your provider send only those that jobs name.',
        );
      }
      for (const [index, part] of names.entries()) {
        const text = token.slice(index * MAX_COOKIE_LENGTH, (index + 1) * MAX_COOKIE_LENGTH);
        if (text) setCookie(context, part, text, { ...options, maxAge: lifeSeconds });
        else if (getCookie(context, part)) deleteCookie(context, part, options);
      }
    },
    clear(context) {
      for (const part of names) deleteCookie(context, part, options);
    },
  };
}
