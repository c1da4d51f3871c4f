import { ApplicationFailure, type ApplicationFailureOptions } from '@temporalio/common';

/** A failure for the history. Its stack would only show Countersign's own files, and the machine's paths. */
export function failure(options: ApplicationFailureOptions): ApplicationFailure {
  return Object.assign(ApplicationFailure.create(options), { stack: '' });
}
