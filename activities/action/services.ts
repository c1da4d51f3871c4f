import type { Keepers } from '../../workflows/core/acting/keepers.js';
import type { Verifier } from '../../workflows/core/approval/signed.js';
import type { LateResult, RunRecord } from '../../workflows/core/protocol/record.js';
import type { EarlierRun } from '../../workflows/core/protocol/start.js';
import type { Registry } from '../definitions/registry.js';
import type { Router } from '../routing/router.js';

/** What acting needs of the client. The worker hands it in, since activities import only core. */
export interface Services {
  keepers: Keepers;
  /** Present where the worker knows a public key. */
  verifier?: Verifier;
  /** Nothing if this is the first workflow under its id. */
  findEarlier(runId: string, executionId: string): Promise<EarlierRun | undefined>;
  /** Nothing if there is no such run. */
  readRun(runId: string): Promise<RunRecord | undefined>;
  /** Whether Temporal has stored a go-ahead for the run's attempt that is under way. */
  hasGoAhead(runId: string): Promise<boolean>;
  /** Resolves once the run's record agrees with the result, or a person has been asked about it. */
  reportLate(runId: string, late: LateResult): Promise<void>;
  /** Gives what is under way a little time to get through, and stops it. */
  close(): Promise<void>;
}

export interface Means {
  registry: Registry;
  router: Router;
  services: Services;
}
