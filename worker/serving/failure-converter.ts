import { DefaultFailureConverter, type FailureConverter } from '@temporalio/common';

/** Moves an error's text into a payload, where the codec reaches it. Temporal loads this file by its path. */
export const failureConverter: FailureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
