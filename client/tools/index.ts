export type { CallReport, CallStatus } from './call-report.js';
export { type GuardedTool, guardedTools, type ToolOptions, toolTransport } from './guarded-tools.js';
export type { GuardedCall, ToolTransport, Wait } from './transport.js';
