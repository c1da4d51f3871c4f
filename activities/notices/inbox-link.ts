import type { AnyNotice } from '../../workflows/core/protocol/notices.js';
import { requestPath, runPath } from '../../workflows/core/record/wording.js';
import { TaskError } from '../definitions/errors.js';

/** The request's page or the run's, where the inbox's address is known. The link holds no secret and answers nothing. */
export function inboxLink(notice: AnyNotice, inboxUrl = process.env.COUNTERSIGN_INBOX_URL): string | undefined {
  const base = inboxUrl?.trim();
  if (!base) return undefined;
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
    throw new TaskError("The inbox's address must be a URL such as https://inbox.example.com.", { kind: 'permanent' });
  }
  const { runId, request } = notice;
  return new URL(request ? requestPath(runId, request.id) : runPath(runId), base).href;
}
