export interface TaskErrorOptions extends ErrorOptions {
  /**
   * - `transient` (the default, as for any other error): retried, then another agent.
   * - `permanent`, such as a bad key: straight to another agent.
   * - `invalid_output`: straight to another agent.
   * - `invalid_input`: the task fails at once and no agent is blamed.
   */
  kind?: 'transient' | 'permanent' | 'invalid_output' | 'invalid_input';
  /** The least time to wait before this agent is tried again. */
  retryAfterMs?: number;
}

/** Thrown by an agent or a notifier to say whether trying again can help. */
export class TaskError extends Error {
  override readonly name = 'TaskError';
  readonly kind: NonNullable<TaskErrorOptions['kind']>;
  readonly retryAfterMs?: number;

  constructor(message: string, options: TaskErrorOptions = {}) {
    super(message, options);
    this.kind = options.kind ?? 'transient';
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** Thrown by an action that is certain that nothing happened. Any other error leaves the outcome unknown. */
export class ActionRefused extends Error {
  override readonly name = 'ActionRefused';
}

// By name, since a job file may have loaded another copy of these classes.
export const asTaskError = (error: unknown): TaskError | undefined =>
  error instanceof Error && error.name === 'TaskError' ? (error as TaskError) : undefined;

export const isActionRefused = (error: unknown): boolean => error instanceof Error && error.name === 'ActionRefused';
