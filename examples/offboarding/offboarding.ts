/** A manager and then IT approve. Four actions follow, of which three can be undone. */

import { ActionRefused, guard, source } from 'countersign';
import { z } from 'zod';
import { company, hashOfLetter } from './company.js';

const input = z.object({ employee: z.string() });
const Teams = z.array(z.string());

const access = source({
  name: 'read_access',
  input,
  output: z.object({ signsIn: z.boolean(), teams: Teams }),
  read: ({ employee }) => ({ signsIn: company.sso.has(employee), teams: company.teams.get(employee) ?? [] }),
  evidence: (_access, { employee }) => ({
    label: 'Resignation letter',
    url: `https://hr.example.com/letters/${encodeURIComponent(employee)}`,
    sha256: hashOfLetter(),
  }),
});

export const offboarding = guard({
  name: 'offboard',
  description: "Take away a leaver's access",
  input,
  sources: { access },
  checks: { has_left: ({ access }) => !access.signsIn && 'This person has no account.' },
  lock: ({ draft }) => `employee:${draft.employee}`,
  confirm: {
    ask: ({ draft }) => `Offboard ${draft.employee}?`,
    stages: [{ approvers: ['group:managers'] }, { approvers: ['group:it'], timeout: '4 hours' }],
  },
  cases: { approvers: ['group:it'] },
  actions: {
    sso: {
      idempotent: true,
      run: ({ draft }) => company.sso.delete(draft.employee),
      undo: { idempotent: true, run: ({ draft }) => void company.sso.add(draft.employee) },
    },
    teams: {
      run({ draft }) {
        const teams = company.teams.get(draft.employee) ?? [];
        company.teams.delete(draft.employee);
        return teams;
      },
      undo: ({ draft, results }) => void company.teams.set(draft.employee, Teams.parse(results.teams)),
    },
    laptop: {
      run() {
        if (!company.laptop.online) throw new ActionRefused('The laptop is offline.');
        company.laptop.locked = true;
      },
      lookup: () => company.laptop.locked,
      undo: () => void Object.assign(company.laptop, { locked: false }),
    },
    mailbox: { run: ({ draft }) => void company.deletedMailboxes.add(draft.employee) },
  },
});
