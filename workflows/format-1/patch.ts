/** This folder holds all that exists only to replay what 0.1.0 stored. */

import { patched } from '@temporalio/workflow';

/**
 * Whether the workflow is replaying a step that 0.1.0 took. Once today's code has taken a step, it never is again.
 * The first no costs a run two events, so ask only where the two would differ.
 */
export const replaysFormat1 = (): boolean => !patched('countersign-format-2');
