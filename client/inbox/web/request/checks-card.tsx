import type { VNode } from 'preact';
import type { Round, RunRecord } from '../../../../workflows/core/protocol/record.js';
import { clearedIn, overrideOf } from '../../../../workflows/core/record/hindsight.js';
import { count, reveal, stateOf } from '../../../../workflows/core/record/wording.js';
import { Card, Chip, Mark } from '../parts.js';
import { labelOf } from '../words.js';

function Summary({ round: { passed, problems }, overridden }: { round: Round; overridden: number }): VNode {
  if (problems.length > overridden) return <Chip tone="bad">{count(problems.length - overridden, 'problem')}</Chip>;
  if (overridden > 0) return <Chip tone="warn">{`${count(overridden, 'problem')} overridden`}</Chip>;
  return passed.length > 0 ? <Chip tone="good">No problems found</Chip> : <Chip tone="warn">None ran</Chip>;
}

const cleared = (verdict: string, names: string[]): VNode[] =>
  names.map((name) => (
    <li key={name}>
      <Mark tone="good" />
      <span>
        {verdict}: <span class="check-name">{labelOf(name)}</span>
      </span>
    </li>
  ));

export function ChecksCard({ record, round }: { record: RunRecord; round: Round }): VNode {
  const { ruledOut, met } = clearedIn(record, round);
  const problems = round.problems.map((problem) => ({ ...problem, override: overrideOf(record, round, problem) }));
  const overridden = problems.filter(({ override }) => override).length;
  return (
    <Card title="Checks" aside={<Summary round={round} overridden={overridden} />}>
      <ul class="checks">
        {problems.map(({ code, message, override }) => (
          <li key={code + message}>
            <Mark tone={override ? 'warn' : 'bad'} />
            <span>
              <strong>
                {override ? 'Failed, and overridden' : 'Failed'}: {labelOf(code)}
              </strong>
              {!message.endsWith(`check ${code}.`) && <span class="detail">{reveal(message)}</span>}
              {override && <span class="detail override">{reveal(`${stateOf(override)}: ${override.note}`)}</span>}
            </span>
          </li>
        ))}
        {cleared('Ruled out', ruledOut)}
        {cleared('Passed', met)}
      </ul>
    </Card>
  );
}
