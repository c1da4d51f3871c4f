import { type CallToolResult, ProtocolError, type Tool } from '@modelcontextprotocol/server';
import { describeEnding } from '../../client/tools/describe-ending.js';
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

export function pending(id: string, record?: RunRecord): CallToolResult {
  const state =
    record?.status === 'acting' ? 'was approved and is running' : 'waits for a person to approve it, and has not run';
  const advice = `Call ${COLLECT_TOOL.name} with {"id": "${id}"} to wait for its result.`;
  return notice('pending', `Pending: the call ${state}. This is not a failure. ${advice}`, id);
}

export function replyTo(
  id: string,
  record: RunRecord,
  reply: UpstreamReply | undefined,
  replay: boolean,
): CallToolResult {
  const ending = describeEnding(record);
  if (record.status === 'action_unknown') {
    return notice(record.status, `The call ${ending} A person has to find out. Do not try it in another way.`, id);
  }
  const mark = `Replay: an identical call ${ending} Nothing was run or asked again.`;
  if (reply && 'error' in reply) {
    const { code, message, data } = reply.error;
    throw new ProtocolError(code, replay ? `${message} (${mark})` : message, data);
  }
  const lost = record.status === 'completed' ? ' Its result was lost.' : '';
  const result = reply?.result ?? notice(record.status, replay ? mark + lost : `The call ${ending}${lost}`, id);
  return {
    ...result,
    // Models see the content only.
    content: replay && reply ? [...result.content, { type: 'text', text: mark }] : result.content,
    _meta: { ...result._meta, 'countersign/call': { id, status: record.status, replay } },
  };
}
