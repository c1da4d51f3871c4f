import type { RunningInbox } from '../../../client/inbox/start-inbox.js';
import { paint, plain } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';

/** What `dev` has started, and where. */
export interface Places {
  address: string;
  webUi?: string;
  inbox: string;
  links: RunningInbox['links'];
  data: string;
  envFile?: string;
  jobs: string[];
  /** An agent's, for all of the jobs. */
  token?: string;
}

const row = (label: string, text: string | undefined): string[] =>
  text ? [`  ${paint('dim', label.padEnd(10))}${plain(text)}`] : [];

/** Says in full which server to use wherever the environment would send a command to another. */
function serverFlags(address: string, shell: NodeJS.ProcessEnv): { address?: string; namespace?: string } {
  const { TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE } = shell;
  return {
    address: address === (TEMPORAL_ADDRESS || '127.0.0.1:7233') ? undefined : address,
    namespace: (TEMPORAL_NAMESPACE || 'default') === 'default' ? undefined : 'default',
  };
}

/** @param shell The variables that another terminal has, which are not those of `.env`. */
export function welcome(places: Places, shell: NodeJS.ProcessEnv): string[] {
  const { address, webUi, inbox, links, data, envFile, token } = places;
  const [job, ...others] = places.jobs;
  const next = [job ? ['run', job, 'INPUT'] : ['worker', 'JOB_FILE'], ['pending']];
  return [
    paint('bold', 'Countersign is ready.'),
    ...row('Jobs', job ? [job, ...others].join(', ') : 'none, since no job file was given'),
    ...row('Inbox', inbox),
    ...row('Web UI', webUi),
    ...row('Temporal', address),
    ...row('Data', data),
    ...row('Settings', envFile),
    ...links.flatMap(({ person: { name, groups }, url }) => [
      '',
      plain(`To open the inbox as ${name}${groups.length > 0 ? ` (${groups.join(', ')})` : ''}:`),
      `  ${url}`,
    ]),
    ...(token ? ['', `An agent's token, for ${inbox}/v1 and ${inbox}/mcp:`, `  ${token}`] : []),
    '',
    'Next, in another terminal:',
    ...next.map((parts) => `  ${commandLine(parts, serverFlags(address, shell))}`),
    '',
    'Ctrl-C stops it. Open runs go on at the next start.',
  ];
}
