import { type CallToolResult, ProtocolError, type Tool } from '@modelcontextprotocol/server';
import { asReplay, type CallReport, reportOf } from '../../client/tools/call-report.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import type { UpstreamReply } from './kept-replies.js';

/** The one tool that the gateway adds. */
export const COLLECT_TOOL = {
  name: 'countersign_result',
  description:
    'Waits for the result of a call that was reported as pending approval. It cannot approve or run anything.',
  inputSchema: {
    type: 'object',
    properties: { id: { type: 'string', description: 'The id that the pending call reported.' } },
    required: ['id'],
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
} satisfies Tool;

/** Whatever is not the tool's own result is flagged as an error, so that no agent takes it for success. */
export function notice(status: string, text: string, id?: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true, _meta: { 'countersign/call': { id, status } } };
}

export function pending(id: string, { message }: CallReport): CallToolResult {
  return notice('pending', `${message} Call ${COLLECT_TOOL.name} with {"id": "${id}"} to wait for its result.`, id);
}

/** The upstream's result goes to the agent as it is, and not as words. */
const endingOf = (record: RunRecord): CallReport =>
  reportOf({ ...record, action: record.action && { ...record.action, result: undefined } });

/** For those who are asked to approve a repeat. */
export const describeEarlier = (record: RunRecord): string =>
  `An identical call ended at ${record.endedAt}. ${endingOf(record).message}`;

export function replyTo(
  id: string,
  record: RunRecord,
  reply: UpstreamReply | undefined,
  replay: boolean,
): CallToolResult {
  const { message: ending } = replay ? asReplay(endingOf(record)) : endingOf(record);
  if (record.status === 'action_unknown') return notice(record.status, ending, id);
  if (reply && 'error' in reply) {
    const { code, message, data } = reply.error;
    throw new ProtocolError(code, replay ? `${message} (${ending})` : message, data);
  }
  const lost = record.status === 'completed' ? ' Its result was lost.' : '';
  const result = reply?.result ?? notice(record.status, ending + lost, id);
  return {
    ...result,
    // Models see the content only.
    content: replay && reply ? [...result.content, { type: 'text', text: ending }] : result.content,
    _meta: { ...result._meta, 'countersign/call': { id, status: record.status, replay } },
  };
}
