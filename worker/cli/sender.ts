import { userInfo } from 'node:os';
import { badOption } from './fault.js';

export function senderName(given: string | undefined): string {
  try {
    return given ?? userInfo().username;
  } catch (cause) {
    // A container's user often has no entry in /etc/passwd.
    throw badOption('This system user has no name. Give yours with --as.', { cause });
  }
}
