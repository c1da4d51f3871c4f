const KIB = 1024;

/** Input past one of these is refused. Together they keep a run inside Temporal's payload and history limits. */
export const BOUNDS = {
  /** A run's input, one task's output, a draft, an action's result. */
  valueBytes: 256 * KIB,
  /** All task outputs of one review, over all of its rounds. */
  reviewBytes: 1024 * KIB,
  /** A run's result. Past it, the bodies of superseded drafts stay in the history only. */
  recordBytes: 1800 * KIB,
  /** The requests that a workflow of a team's own has open at once, and their questions and details together. */
  openRequests: 100,
  openRequestBytes: 1536 * KIB,
  nesting: 64,
  steps: 500,
  concurrency: 100,
  rounds: 20,
  revisions: 20,
  /** How many edited fields a request names. */
  namedEdits: 20,
  /** Approvals of one run that may lapse before it becomes a case. */
  lapses: 3,
  /** The same for lapses that disturb nobody, since the draft needs no approval or keeps the one that it has. */
  automaticLapses: 20,
  stages: 10,
  actions: 20,
  /** The result of one of several actions, which all later ones get. */
  passedResultBytes: 32 * KIB,
  locks: 20,
  limits: 20,
  /** A lock's name, or a value of `by`. */
  lockLength: 200,
  /** One keeper's locks, queues and totals. */
  keeperBytes: 1536 * KIB,
  checks: 100,
  agents: 20,
  taskAttempts: 10,
  requestAttempts: 50,
  approvers: 20,
  personLength: 100,
  nameLength: 64,
  keyLength: 160,
  textLength: 2000,
  comments: 100,
  recordedRefusals: 100,
} as const;
