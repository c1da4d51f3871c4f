import type { Logger as TemporalLogger } from '@temporalio/common';
import { Runtime } from '@temporalio/worker';
import type { Level, Logger } from 'pino';
import { createLog, type LogOptions } from './log.js';

export interface RuntimeOptions extends LogOptions {
  /** Where Prometheus finds `/metrics`, such as `127.0.0.1:9464`. The default is no metrics. */
  metricsAddress?: string;
  /** Signals on which Temporal stops every worker. Pass `[]` if you stop them yourself. The default is the SDK's. */
  shutdownSignals?: NodeJS.Signals[];
}

/** The SDK's buckets end at ten seconds. Agents take minutes, and people take days. */
const BUCKETS_SECONDS = {
  countersign_attempt_duration: [0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300],
  countersign_time_to_decision: [10, 60, 300, 900, 3600, 14_400, 86_400, 259_200, 604_800],
};

/** Sends Temporal's logs to standard error, without secrets. Call it once, before any worker starts. */
export function installRuntime(options: RuntimeOptions = {}): Logger {
  const log = createLog(options);
  const { metricsAddress, shutdownSignals } = options;
  Runtime.install({
    logger: forTemporal(log),
    shutdownSignals,
    telemetryOptions: {
      // Unless they are forwarded, the native core prints its logs to standard output.
      logging: { forward: {}, filter: { core: 'WARN' } },
      metrics: metricsAddress
        ? {
            prometheus: {
              bindAddress: metricsAddress,
              countersTotalSuffix: true,
              unitSuffix: true,
              useSecondsForDurations: true,
              histogramBucketOverrides: BUCKETS_SECONDS,
            },
          }
        : undefined,
    },
  });
  return log;
}

function forTemporal(log: Logger): TemporalLogger {
  const at =
    (level: Level): TemporalLogger['info'] =>
    (message, meta = {}) => {
      // The SDK reports every change of a worker's state, and its options, as information.
      const routine = level === 'info' && meta.sdkComponent === 'worker';
      // Whoever asked has stopped waiting, and asks again or says so itself.
      const lateReply = typeof meta.error === 'string' && meta.error.includes('query task not found');
      const shown = routine || lateReply ? 'debug' : level;
      if (log.isLevelEnabled(shown)) log[shown](meta, message);
    };
  return {
    log: (level, message, meta) => at(level.toLowerCase() as Level)(message, meta),
    trace: at('trace'),
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
  };
}
