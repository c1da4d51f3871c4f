import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { Refused } from './refused.js';
import type { Purpose, Seal } from './seal.js';

/** Browsers drop a longer cookie without a word. */
const MAX_COOKIE_LENGTH = 4000;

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
  const options = { path: '/', httpOnly: true, sameSite: 'Lax', secure } as const;
  return {
    read: (context) => seal.open(purpose, getCookie(context, name)),
    async write(context, value) {
      const token = await seal.close(purpose, value, lifeSeconds);
      if (token.length > MAX_COOKIE_LENGTH) {
        throw new Refused(
          'too_large',
          'You are in too many groups. Have your provider send only those that jobs name.',
        );
      }
      setCookie(context, name, token, { ...options, maxAge: lifeSeconds });
    },
    clear: (context) => void deleteCookie(context, name, options),
  };
}
