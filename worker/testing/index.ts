export { type ScriptedAnswer, silence } from './answers.js';
export { type StandIn, script } from './stand-ins.js';
export { type TestRunOptions, testRun } from './test-run.js';
export { startTimeSkipping } from './time-skipping.js';
