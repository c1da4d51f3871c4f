export { type EmbeddedServer, type ServerOptions, startServer } from './dev-server/start-server.js';
export type { GatewayCall, GatewayLimits, GatewayPolicy, GatewayRuling } from './gateway/policy.js';
export { type Attachment, type AttachOptions, attach } from './serving/attach.js';
export { loadJobs } from './serving/load-jobs.js';
export { type RunningWorker, type StartWorkerOptions, startWorker } from './serving/start-worker.js';
export { installRuntime, type RuntimeOptions } from './telemetry/runtime.js';
