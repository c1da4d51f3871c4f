/** What operators see of the strategy memory, and how they overrule it. Times are ISO 8601 in UTC. */

/** A stretch of a task's recent attempts. All agents of a task have the same stretches. */
export interface SeriesPoint {
  /** When the stretch began. */
  at: string;
  attempts: number;
  /** Absent where the agent made no attempt in this stretch. */
  successRate?: number;
  meanMs?: number;
  share: number;
}

/** Rates and shares run from 0 to 1. A figure is absent until there is an attempt to take it from. */
export interface AgentStats {
  agent: string;
  attempts: number;
  successes: number;
  successRate?: number;
  /** The 95% Wilson interval of the success rate. */
  interval: { low: number; high: number };
  meanMs?: number;
  /** Of the latest 40 attempts. */
  p50Ms?: number;
  /** Of the latest 40 attempts. */
  p95Ms?: number;
  /** The total, in the unit that the agent spends. */
  cost: number;
  /** The total. */
  tokens: number;
  /** How much of its usual success the agent delivers now: near 1 when it is well, near 0 when it is down. */
  health: number;
  /** Its share of the task's recent attempts. */
  share: number;
  /** Its recent success rate against the one before. `steady` unless the change is larger than chance. */
  trend: 'rising' | 'steady' | 'falling';
  /** At most three, newest first. */
  recentErrors: { at: string; message: string }[];
  pinned: boolean;
  disabled: boolean;
  /** The task no longer declares this agent. */
  retired: boolean;
  /** At most twelve points, oldest first. */
  series: SeriesPoint[];
}

export interface TaskStats {
  task: string;
  attempts: number;
  /** In their declared order, then the retired ones. */
  agents: AgentStats[];
}

export interface JobStats {
  /** The job's name, or the task queue of a worker of your own. */
  job: string;
  /** By name. */
  tasks: TaskStats[];
  /** In a list of all jobs: no worker serves this one, so its tasks could not be read. */
  noWorker?: boolean;
}

export interface Steering {
  /** The default is every task of the job that has this agent. */
  task?: string;
  agent: string;
  /**
   * - `pin`: it goes first, whatever the records say. The others remain its fallbacks. A task has one pin.
   * - `disable`: it gets no work.
   * - `reset`: its records are forgotten. A pin or a disable stays.
   */
  change: 'pin' | 'unpin' | 'disable' | 'enable' | 'reset';
}

export interface SteerOptions extends Steering {
  job: string;
}

export interface Steered {
  /** The tasks that the change applies to. */
  tasks: string[];
  /** One sentence, fit to print. */
  message: string;
}
