import { expect, test, vi } from 'vitest';
import { lateReply } from '../../client/inbox/slack/replies.js';
import { CountersignError } from '../../workflows/core/values/error.js';

test('whoever clicked hears the verdict on a queued answer, although Temporal was down meanwhile', async () => {
  const verdict = vi
    .fn()
    .mockRejectedValueOnce(new CountersignError('unreachable', 'Temporal stopped answering.'))
    .mockResolvedValue({ status: 'counted', message: 'Approved.' });
  const inbox = { client: { verdict }, url: new URL('https://inbox.example.com') };
  expect(await lateReply(inbox, { runId: 'refund/1', requestId: 'abcd2345', answerId: '1' })).toMatchObject({
    heading: 'Your answer was counted.',
  });
});
