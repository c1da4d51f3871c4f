import type { VNode } from 'preact';
import { describeApprovals } from '../../../workflows/core/record/first-answer.js';
import { count, duration, reveal } from '../../../workflows/core/record/wording.js';
import type { AgentStats, JobStats, TaskStats } from '../../types.js';
import { useApi } from './api.js';
import { Filters, useListing } from './listing.js';
import { Banner, Card, Chip, Empty, Progress, useTitle } from './parts.js';
import { Plot, seriesClass } from './plot.js';
import { labelOf, percentOf } from './words.js';

const REFRESH_MS = 15_000;
const COLUMNS = ['Agent', 'Attempts', 'Success', 'Median time', '95th percentile', 'Share', 'Health', 'Cost'];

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
      <td>{orDash(stats.p50Ms, duration)}</td>
      <td>{orDash(stats.p95Ms, duration)}</td>
      <td>{percentOf(stats.share)}</td>
      <td>{percentOf(stats.health)}</td>
      <td>{stats.cost > 0 ? Number(stats.cost.toPrecision(4)) : '–'}</td>
    </tr>
  );
}

function Task({ job, stats: { task, attempts, agents } }: { job: string; stats: TaskStats }): VNode {
  const title = `${labelOf(job)} › ${labelOf(task)}`;
  return (
    <Card title={title} aside={<span class="meta">{count(attempts, 'attempt')}</span>}>
      <div class="plots">
        <Plot title="Success" agents={agents} measure={({ successRate }) => successRate} format={percentOf} top={1} />
        <Plot title="Mean time" agents={agents} measure={({ meanMs }) => meanMs} format={duration} />
        <Plot title="Share of work" agents={agents} measure={({ share }) => share} format={percentOf} top={1} />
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
  const stats = useApi<{ items: JobStats[] }>(`/api/agents?${listing.query}`, () => REFRESH_MS);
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
        <Filters listing={listing} items={stats.body?.items} />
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
      </div>
    </>
  );
}
