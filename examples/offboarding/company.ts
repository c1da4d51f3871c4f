/** Stands in for a company's systems. */

import { createHash } from 'node:crypto';

export const company = {
  /** The resignation letter, which stays in the HR system. */
  letter: 'My last day is 31 March.',
  sso: new Set(['e-17']),
  teams: new Map([['e-17', ['payments', 'on-call']]]),
  laptop: { online: true, locked: false },
  deletedMailboxes: new Set<string>(),
};

export const hashOfLetter = (): string => createHash('sha256').update(company.letter).digest('hex');
