import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { Refused } from '../refused.js';
import type { Purpose, Seal } from './seal.js';

/** Browsers drop a longer cookie without a word. */
const MAX_COOKIE_LENGTH = 3800;

export interface SealedCookie<Value> {
  read(context: Context): Promise<Value | undefined>;
  write(context: Context, value: Value): Promise<void>;
  clear(context: Context): void;
}

export interface PlainCookie {
  read(context: Context): string | undefined;
  write(context: Context, value: string): void;
  clear(context: Context): void;
}

export function plainCookie(url: URL, purpose: string, lifeSeconds: number, suffix = ''): PlainCookie {
  const secure = url.protocol === 'https:';
  // Cookies ignore ports, and two inboxes on one machine must not sign each other out.
  const name = `${secure ? '__Host-' : ''}countersign-${purpose}${url.port && `-${url.port}`}${suffix}`;
  const options = { path: '/', httpOnly: true, sameSite: 'Lax', secure } as const;
  return {
    read: (context) => getCookie(context, name),
    write: (context, value) => setCookie(context, name, value, { ...options, maxAge: lifeSeconds }),
    clear(context) {
      if (getCookie(context, name)) deleteCookie(context, name, options);
    },
  };
}

export function sealedCookie<Value extends object>(
  { seal, url }: { seal: Seal; url: URL },
  purpose: Purpose,
  lifeSeconds: number,
): SealedCookie<Value> {
  // Two hold Entra's 200 group ids, and stay within the 8 KiB that proxies allow a header.
  const parts = ['', '.2'].map((suffix) => plainCookie(url, purpose, lifeSeconds, suffix));
  return {
    read: (context) => seal.open(purpose, parts.map((part) => part.read(context) ?? '').join('')),
    async write(context, value) {
      const token = await seal.close(purpose, value, lifeSeconds);
      if (token.length > MAX_COOKIE_LENGTH * parts.length) {
        throw new Refused(
          'too_large',
          'You are in too many groups. Have your provider send only those that jobs name.',
        );
      }
      for (const [index, part] of parts.entries()) {
        const text = token.slice(index * MAX_COOKIE_LENGTH, (index + 1) * MAX_COOKIE_LENGTH);
        if (text) part.write(context, text);
        else part.clear(context);
      }
    },
    clear(context) {
      for (const part of parts) part.clear(context);
    },
  };
}
