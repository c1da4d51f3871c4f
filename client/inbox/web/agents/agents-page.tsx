import type { VNode } from 'preact';
import { describeApprovals } from '../../../../workflows/core/record/first-answer.js';
import { count, duration, reveal } from '../../../../workflows/core/record/wording.js';
import type { AgentStats, JobStats, TaskStats } from '../../../types.js';
import { useApi } from '../api.js';
import { JobFilter } from '../lists/filters.js';
import { useListing } from '../lists/use-listing.js';
import { Banner, Card, Chip, Empty, Progress, useTitle } from '../parts.js';
import { costOf, labelOf, percentOf } from '../words.js';
import { FEWEST_ATTEMPTS, meanSoFar, recentShare } from './agent-series.js';
import { Plot, seriesClass } from './plot.js';

const REFRESH_MS = 15_000;
const COLUMNS = [
  'Agent',
  'Attempts',
  'Success (likely range)',
  'Mean time',
  'Median',
  '95th percentile',
  'Share',
  'Health',
  'Cost',
];

const MEANINGS = {
  Plots: `Each line shows a figure of the table as it stood at the time, and ends at today's. Earlier points need ${FEWEST_ATTEMPTS} attempts.`,
  Success: 'How many of all its attempts succeeded. An agent that steps in after a failure gets the harder work.',
  'Likely range': 'Where its true success rate lies, with 95% confidence. Few attempts make a wide range.',
  'Median, 95th percentile': 'Half, and 95%, of its latest 40 attempts took no longer than this.',
  Share: "Its part of the task's recent attempts. It grows as the agent proves better, quicker or cheaper.",
  Health: 'How much of its usual success it delivers now: near 100% when it is well, and near 0% when it is down.',
};

const Legend = (): VNode => (
  <Card title="How to read these figures">
    <dl class="meanings">
      {Object.entries(MEANINGS).map(([term, meaning]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  </Card>
);

const orDash = (value: number | undefined, format: (value: number) => string): string =>
  value === undefined ? '–' : format(value);

function AgentRow({ stats, index }: { stats: AgentStats; index: number }): VNode {
  const { agent, attempts, successRate, interval, trend, recentErrors } = stats;
  const marks = (['pinned', 'disabled', 'retired'] as const).filter((mark) => stats[mark]);
  return (
    <tr>
      <th scope="row" title={recentErrors[0] && `Last error: ${reveal(recentErrors[0].message)}`}>
        <span class="chips">
          <svg class={`key ${seriesClass(index)}`} viewBox="0 0 24 8" aria-hidden="true">
            <polyline points="1,4 23,4" />
          </svg>
          {reveal(agent)}
          {marks.map((mark) => (
            <Chip key={mark} tone="plain">
              {mark}
            </Chip>
          ))}
          {trend !== 'steady' && <Chip tone={trend === 'rising' ? 'good' : 'warn'}>{trend}</Chip>}
        </span>
      </th>
      <td>{attempts}</td>
      <td>
        {orDash(successRate, percentOf)}
        {attempts > 0 && <span class="meta">{` (${Math.round(interval.low * 100)}–${percentOf(interval.high)})`}</span>}
      </td>
      <td>{orDash(stats.meanMs, duration)}</td>
      <td>{orDash(stats.p50Ms, duration)}</td>
      <td>{orDash(stats.p95Ms, duration)}</td>
      <td>{percentOf(stats.share)}</td>
      <td>{percentOf(stats.health)}</td>
      <td>{stats.cost > 0 ? costOf(stats.cost) : '–'}</td>
    </tr>
  );
}

function Task({ job, stats: { task, attempts, agents } }: { job: string; stats: TaskStats }): VNode {
  const title = `${labelOf(job)} › ${labelOf(task)}`;
  return (
    <Card title={title} aside={<span class="meta">{count(attempts, 'attempt')}</span>}>
      <div class="plots">
        <Plot
          title="Success so far"
          agents={agents}
          lineOf={(one) => meanSoFar(one, 'successRate')}
          format={percentOf}
          top={1}
        />
        <Plot title="Mean time so far" agents={agents} lineOf={(one) => meanSoFar(one, 'meanMs')} format={duration} />
        <Plot
          title="Share of recent work"
          agents={agents}
          lineOf={(one) => recentShare(one, agents)}
          format={percentOf}
          top={1}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways on a phone, so the keyboard must reach it */}
      <section class="scroller" tabIndex={0} aria-label={`Figures for ${title}`}>
        <table>
          <thead>
            <tr>
              {COLUMNS.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {agents.map((stats, index) => (
              <AgentRow key={stats.agent} stats={stats} index={index} />
            ))}
          </tbody>
        </table>
      </section>
    </Card>
  );
}

export function AgentsPage(): VNode {
  const listing = useListing();
  const stats = useApi<{ items: JobStats[] }>(`/api/agents?${listing.filters}`, () => REFRESH_MS);
  // Tasks with a choice of agents come first: that is where there is something to learn.
  const tasks = stats.body?.items
    .flatMap(({ job, tasks }) => tasks.map((task) => ({ job, task })))
    .toSorted((a, b) => Number(b.task.agents.length > 1) - Number(a.task.agents.length > 1));
  const unserved = stats.body?.items.flatMap(({ job, noWorker }) => (noWorker ? [job] : [])).join(', ');
  useTitle('Agents');
  return (
    <>
      <div class="heading">
        <h1>Agents</h1>
        <JobFilter listing={listing} items={stats.body?.items} />
      </div>
      <Progress {...stats} />
      {unserved && (
        <Banner tone="warn" title="Some jobs are missing">
          <p>No worker answers for {reveal(unserved)}.</p>
        </Banner>
      )}
      {tasks?.length === 0 && (
        <Empty title="Nothing learned yet">Plots appear here once agents have done some work.</Empty>
      )}
      <div class="stack">
        {stats.body?.items.map(
          ({ job, approvals }) =>
            approvals && (
              <Banner key={job} tone="info" title={`Approvals of ${reveal(job)}`}>
                <p>{describeApprovals(approvals)}</p>
              </Banner>
            ),
        )}
        {tasks?.map(({ job, task }) => (
          <Task key={`${job}\n${task.task}`} job={job} stats={task} />
        ))}
        {Boolean(tasks?.length) && <Legend />}
      </div>
    </>
  );
}
