import { ActionRefused, guard, source } from 'countersign';
import { z } from 'zod';
import { uniqueName } from './server.js';

const input = z.object({ employee: z.string() });

export const LETTER = { label: 'Letter <b>', url: 'https://hr.example.com/letters/1?x=1', sha256: 'a'.repeat(64) };

/** A guard with two stages and four actions. `laptop` is always refused, and `mail` cannot be undone. */
export function leaverGuard(options = {}) {
  const name = uniqueName('offboard');
  const effects = [];
  const action = (name) => ({ run: () => void effects.push(name), undo: () => void effects.push(`-${name}`) });
  const read = () => ({ signsIn: !effects.includes('sso') });
  const output = z.object({ signsIn: z.boolean() });
  const leaver = guard({
    name,
    input,
    sources: { access: source({ name: 'access', input, output, read, evidence: () => LETTER }) },
    lock: ({ draft }) => `${name}:${draft.employee}`,
    confirm: {
      ask: ({ draft }) => `Offboard ${draft.employee}?`,
      stages: [{ approvers: ['ann@example.com'] }, { approvers: ['ann@example.com', 'bo@example.com'] }],
    },
    actions: {
      sso: action('sso'),
      repo: action('repo'),
      laptop: { ...action('laptop'), run: () => Promise.reject(new ActionRefused('The laptop is offline.')) },
      mail: { run: action('mail').run },
    },
    ...options,
  });
  return { leaver, effects };
}
