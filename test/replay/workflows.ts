/** Workflows of a user's own. Saved histories were written by them, so they never change. */

import { proxyActivities } from '@temporalio/workflow';
import { confirm } from 'countersign/workflow';

const { tell } = proxyActivities({ startToCloseTimeout: '10 seconds' });

export const confirmAlone = () =>
  confirm({ question: 'Delete it?', details: { rows: 3 }, requester: 'agent', timeout: '3 seconds', notify: tell });

export const confirmTwice = () =>
  Promise.all([
    confirm({ question: 'One?', details: 1, requester: 'first', approvers: ['ann'] }),
    confirm({ question: 'Two?', details: 2, requester: 'second', approvers: ['bo'] }),
  ]);
