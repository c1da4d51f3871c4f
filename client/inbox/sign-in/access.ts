import { isAmong, isPersonName, normalise, type Person } from '../../../workflows/core/values/people.js';
import { Refused } from '../refused.js';
import type { InboxSettings, OidcSettings } from '../settings.js';

/** A list of the inbox's may also name a mail domain, as `@example.com`. */
export function isListed(person: Person, list: string[]): boolean {
  const domain = /^[^@]+(@[^@]+)$/.exec(normalise(person.name))?.[1];
  return isAmong(person, list) || (domain !== undefined && list.includes(domain));
}

/** The one gate for every channel that has proved who someone is. */
export function admit(person: Required<Person>, { allowed }: Pick<InboxSettings, 'allowed'>): Required<Person> {
  const name = normalise(person.name);
  if (!isPersonName(name)) throw new Refused('forbidden', 'Your account has a name that Countersign cannot use.');
  if (!isListed(person, allowed)) throw new Refused('forbidden', `${name} has no access to this inbox.`);
  return { name, groups: [...new Set(person.groups.map(normalise))] };
}

export function personFromClaims(
  claims: Record<string, unknown>,
  { nameClaim, groupsClaim }: Pick<OidcSettings, 'nameClaim' | 'groupsClaim'>,
  { withSlack }: { withSlack: boolean },
): Required<Person> {
  const name = claims[nameClaim];
  if (typeof name !== 'string') throw new Refused('forbidden', `Your provider sent no "${nameClaim}" claim.`);
  // Some providers let people type any address into their profile.
  if (nameClaim === 'email' && String(claims.email_verified) !== 'true') {
    throw new Refused('forbidden', 'Your provider does not say that your email address is verified.');
  }
  // Slack knows people by their address. Under a second name, one person could fill a quorum of two.
  if (withSlack && normalise(String(claims.email)) !== normalise(name)) {
    throw new Refused('forbidden', `With Slack answers on, your "${nameClaim}" claim must be your email address.`);
  }
  return { name, groups: [claims[groupsClaim]].flat().filter((group) => typeof group === 'string') };
}
