/** No framework and no library: what an agent in any language would send. */

import type { CallReport } from 'countersign/tools';
import { CALL_ID, type Turn, type Way } from './way.js';

export const way: Way = async (access) => {
  if (!('url' in access)) throw new Error('This way needs a URL and a token.');
  const headers = { authorization: `Bearer ${access.token}`, 'content-type': 'application/json' };

  const send = async (path: string, body?: object): Promise<Turn> => {
    const request = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    const response = await fetch(`${access.url}/v1${path}?wait=60&until=asked`, request);
    if (!response.ok) return { said: await response.text() };
    const { status, message, runId = '' } = (await response.json()) as CallReport;
    return status === 'pending' ? { runId, saved: runId } : { said: message };
  };
  return {
    start: ({ tool, arguments: input, conversation }) =>
      send(`/jobs/${tool}/runs`, { input, conversation, callId: CALL_ID }),
    resume: (_script, runId) => send(`/runs/${encodeURIComponent(runId)}`),
  };
};
