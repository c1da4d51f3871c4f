import type { Round } from 'countersign/client';

export function printRound({ round, plan, tasks, draft, problems }: Round): void {
  const steps = plan.map((step) => (tasks.some(({ task }) => task === step) ? step : `${step} (reused)`));
  console.log(`Round ${round}: ${steps.join(', ')}`);
  console.log(`  Draft:  ${JSON.stringify(draft)}`);
  console.log(`  Review: ${problems.map(({ code, message }) => `${code}: ${message}`).join(' ') || 'no problems'}`);
}
