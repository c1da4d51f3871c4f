import { keyIdsIn } from '../../../client/signing/worker-identity.js';
import type { ClientContext } from '../../../client/temporal/context.js';
import { POLLER_SILENCE_MS, pollersOf } from '../../../client/temporal/pollers.js';
import { isShared, taskQueueOf } from '../../../workflows/core/protocol/names.js';
import type { Result } from './finding.js';

/** Without this, a restart that has just given every worker the key would seem to have failed. */
export const LINGERING = `A worker that has stopped is counted for up to ${POLLER_SILENCE_MS / 1000} seconds more.`;

function modeOf(job: string, identities: string[]): Result {
  const keyless = identities.filter((identity) => keyIdsIn(identity).length === 0);
  const sets = [...new Set(identities.map((identity) => keyIdsIn(identity).join(', ')))];
  if (keyless.length === identities.length) {
    const message = `${job} takes plain signals: whoever reaches Temporal can answer as anyone. See: countersign key`;
    return { status: 'warn', message };
  }
  if (keyless.length > 0) {
    const message = `${job} still takes plain signals, since some of its workers know no key: ${keyless.join(', ')}. ${LINGERING}`;
    return { status: 'warn', message };
  }
  if (sets.length === 1) return { status: 'ok', message: `${job} counts only answers signed with ${sets[0]}.` };
  return {
    status: 'warn',
    message: `${job} counts only signed answers, but its workers' keys differ: ${sets.join('; ')}. ${LINGERING}`,
  };
}

/** Which answers each job counts, by its workers' own word. A job with no worker has no mode. */
export async function checkSigning({ temporal }: ClientContext, queues: string[]): Promise<Result[]> {
  const prefix = taskQueueOf('');
  const check = async (name: string): Promise<Result[]> => {
    const identities = await pollersOf(temporal, name);
    const subject = isShared(name) ? `Each job on ${name}` : name.slice(prefix.length);
    return identities.length > 0 ? [modeOf(subject, identities)] : [];
  };
  return (await Promise.all(queues.filter((queue) => queue.startsWith(prefix) || isShared(queue)).map(check))).flat();
}
