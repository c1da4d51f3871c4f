/** Temporal's replay compares commands and ignores results, so these workflows report theirs. */

import { proxySinks } from '@temporalio/workflow';

export * from 'countersign/workflow';
export * from './workflows.js';

const { replay } = proxySinks();

async function execute(input, next) {
  const result = await next(input);
  replay.ended(JSON.stringify(result));
  return result;
}

export const interceptors = () => ({ inbound: [{ execute }] });
