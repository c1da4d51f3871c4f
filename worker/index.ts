export { type Attachment, type AttachOptions, attach } from './attach.js';
export { loadJobs } from './load-jobs.js';
export { installRuntime, type RuntimeOptions } from './runtime.js';
export { type EmbeddedServer, type ServerOptions, startServer } from './server/start-server.js';
export { type RunningWorker, type StartWorkerOptions, startWorker } from './start-worker.js';
