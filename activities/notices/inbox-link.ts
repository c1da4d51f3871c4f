import type { Notice } from '../../workflows/core/protocol/record.js';
import { requestPath } from '../../workflows/core/record/wording.js';
import { TaskError } from '../definitions/errors.js';

/** The request's page, where the inbox's address is known. The link holds no secret and answers nothing. */
export function inboxLink(notice: Notice, inboxUrl = process.env.COUNTERSIGN_INBOX_URL): string | undefined {
  const base = inboxUrl?.trim();
  if (!base) return undefined;
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
    throw new TaskError("The inbox's address must be a URL such as https://inbox.example.com.", { kind: 'permanent' });
  }
  return new URL(requestPath(notice.runId, notice.request.id), base).href;
}
