import { NativeConnection } from '@temporalio/worker';
import { isJob, type Job } from '../../activities/definitions/job.js';
import type { Countersign } from '../../client/types.js';
import { expiryMs, openRequests } from '../../workflows/core/approval/request.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { onlyKnown, refuse } from '../../workflows/core/values/options.js';
import { startWorker } from '../serving/start-worker.js';
import { installRuntime } from '../telemetry/runtime.js';
import { answerTo, type ScriptedAnswer, silence } from './answers.js';
import type { Clock } from './clock.js';
import { withTestServer } from './lent-server.js';
import { type StandIns, withStandIns } from './stand-ins.js';

export interface TestRunOptions<Input, Draft> extends StandIns<Draft> {
  input: Input;
  /** Given in turn, each to the request that is then open. The default is none. */
  answers?: ScriptedAnswer[];
  requester?: string;
}

interface TestedRun {
  clock: Clock;
  client: Countersign;
  runId: string;
  /** The most that the clock may jump unwatched without using up a request's attempt. */
  longestStepMs: number;
}

const FIRST_STEP_MS = 50;

/** Retries and failed attempts are what tests provoke, and the record tells of them. */
function quietenLogs(): void {
  try {
    installRuntime({ level: 'error', format: 'text' });
  } catch (error) {
    // An earlier run, or the test itself, has set the logs up.
    if ((error as Error).name !== 'IllegalStateError') throw error;
  }
}

/** A sleep keeps real time while an agent works, and jumps over the waits between its attempts. */
async function untilPeopleAreNeeded({ clock, client, runId, longestStepMs }: TestedRun): Promise<RunRecord> {
  for (let stepMs = FIRST_STEP_MS; ; stepMs *= 2) {
    const record = await client.get(runId);
    const [request] = openRequests(record);
    if (record.endedAt || (request && (await clock.nowMs()) < expiryMs(request))) return record;
    await clock.sleep(Math.min(stepMs, longestStepMs));
  }
}

async function play(run: TestedRun, answers: ScriptedAnswer[]): Promise<RunRecord> {
  const { clock, client, runId } = run;
  let record = await untilPeopleAreNeeded(run);
  for (const scripted of answers) {
    const [request] = openRequests(record);
    if (!request) break;
    if (scripted !== silence) {
      const verdict = await client.answer({ runId, ...answerTo(request, scripted, await clock.nowMs()) });
      // It never reached the run, so the record would not show the test's mistake.
      if (verdict.status === 'refused' && verdict.reason === 'malformed') {
        throw new CountersignError('invalid_option', verdict.message);
      }
    } else if (expiryMs(request) < Infinity) {
      await clock.sleep(Math.max(1, expiryMs(request) - (await clock.nowMs())));
    }
    record = await untilPeopleAreNeeded(run);
  }
  return record;
}

/**
 * Runs a job once on a time-skipping server, with an empty memory and no locks or totals. Resolves to the run's record
 * when the run is over, or when it waits for a person and the answers are used up.
 */
export async function testRun<Input, Draft>(
  job: Job<Input, Draft>,
  options: TestRunOptions<NoInfer<Input>, NoInfer<Draft>>,
): Promise<RunRecord<Draft>> {
  if (!isJob(job)) refuse("testRun's first argument", 'a job()', job);
  onlyKnown('testRun', options, ['input', 'answers', 'requester', 'agents', 'action', 'notify']);
  const { input, answers = [], requester } = options;
  if (!Array.isArray(answers)) refuse('answers', 'a list', answers);
  const tested = withStandIns(job, options);
  await job.prepare(input);
  const { terms, cases } = job.spec;
  const shortestWaitMs = Math.min(terms.timeoutMs, terms.deadlineMs ?? Infinity, cases.deadlineMs / terms.maxAttempts);

  quietenLogs();
  return withTestServer(async ({ address, namespace, clock }) => {
    const connection = await NativeConnection.connect({ address });
    try {
      const { client, stop } = await startWorker({ jobs: [tested], publicKeys: [], connection, namespace });
      try {
        const { runId } = await client.start(job.name, input, { requester });
        const longestStepMs = Math.ceil(shortestWaitMs / 10);
        return (await play({ clock, client, runId, longestStepMs }, answers)) as RunRecord<Draft>;
      } finally {
        await stop();
      }
    } finally {
      await connection.close();
    }
  });
}
