import { BOUNDS } from './bounds.js';

export interface Person {
  name: string;
  groups?: string[];
}

export const ANYONE = 'anyone';
const GROUP = 'group:';

/** Letter case, surrounding space and character width never make two people, or two answers, of one. */
export const normalise = (text: string): string => text.normalize('NFKC').trim().toLowerCase();

export const normaliseApprover = (text: string): string => normalise(text).replace(/^group\s*:\s*/, GROUP);

/** A name that looks like a group must not pass as that group. */
export function isPersonName(name: string): boolean {
  return name.length > 0 && name.length <= BOUNDS.personLength && !/^group\s*:|\p{Cc}/u.test(name);
}

/** The entries of an approver list that would admit this person. */
export function rolesOf({ name, groups = [] }: Person): string[] {
  const self = normalise(name);
  return [ANYONE, ...(isPersonName(self) ? [self] : []), ...groups.map((group) => GROUP + normalise(group))];
}

export function isAmong(person: Person, approvers: string[]): boolean {
  return rolesOf(person).some((role) => approvers.includes(role));
}

/** The most people that a list can admit. */
export function headcount(approvers: string[]): number {
  return approvers.some((role) => role === ANYONE || role.startsWith(GROUP)) ? Infinity : approvers.length;
}
