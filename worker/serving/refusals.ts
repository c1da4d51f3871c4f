import type { Worker } from '@temporalio/worker';

type RunningWorkflow = Awaited<
  ReturnType<Awaited<ReturnType<(typeof Worker)['createWorkflowCreator']>>['createWorkflow']>
>;
type Activation = Parameters<RunningWorkflow['activate']>[0];

/** Says why a workflow must not be run on this work, if it must not. */
export type Refusal = (activation: Activation) => string | undefined | Promise<string | undefined>;

/** Refused work fails before the workflow sees it, and the SDK then forgets the run. */
export function withRefusals(workflow: RunningWorkflow, refusals: Refusal[]): RunningWorkflow {
  return {
    async activate(activation) {
      for (const refusal of refusals) {
        const message = await refusal(activation);
        if (message) return { runId: activation.runId, failed: { failure: { message } } };
      }
      return workflow.activate(activation);
    },
    getAndResetSinkCalls: () => workflow.getAndResetSinkCalls(),
    dispose: () => workflow.dispose(),
  };
}
