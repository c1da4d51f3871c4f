import type { VNode } from 'preact';
import { reveal } from '../../../../workflows/core/record/wording.js';
import type { AgentStats } from '../../../types.js';
import { dayAndTime } from '../words.js';
import type { Line } from './agent-series.js';

const BOX = { width: 320, height: 150, left: 52, right: 310, top: 10, bottom: 126 };
const COLOURS = 6;

export const seriesClass = (index: number): string => `series s${index % COLOURS}`;

/** The next 1, 2 or 5 times a power of ten, so that the axis has round labels. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

interface PlotProps {
  title: string;
  agents: AgentStats[];
  lineOf(agent: AgentStats): Line;
  format(value: number): string;
  /** The default is a round number above the highest value. */
  top?: number;
}

/** One line for each agent, over the stretches of a task's recent attempts. */
export function Plot({ title, agents, lineOf, format, top: given }: PlotProps): VNode {
  const stretches = agents[0]?.series ?? [];
  const top = given ?? roundUp(Math.max(...agents.flatMap(lineOf).map((value) => value ?? 0)));
  const x = (index: number): number =>
    BOX.left + (BOX.right - BOX.left) * (stretches.length > 1 ? index / (stretches.length - 1) : 0.5);
  const y = (value: number): number => BOX.bottom - ((BOX.bottom - BOX.top) * value) / top;
  const lines = agents.map((stats) => ({
    agent: reveal(stats.agent),
    points: lineOf(stats).flatMap((value, index) =>
      value === undefined ? [] : [{ x: x(index), y: y(value), text: format(value) }],
    ),
  }));
  const summary = lines.map(({ agent, points }) => `${agent}: ${points.map(({ text }) => text).join(', ') || 'none'}`);
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <svg
        viewBox={`0 0 ${BOX.width} ${BOX.height}`}
        role="img"
        aria-label={`${title}, oldest first. ${summary.join('. ')}`}
      >
        {[0, top / 2, top].map((tick) => (
          <g key={tick}>
            <line class="grid" x1={BOX.left} x2={BOX.right} y1={y(tick)} y2={y(tick)} />
            <text x={BOX.left - 8} y={y(tick) + 4} text-anchor="end">
              {format(tick)}
            </text>
          </g>
        ))}
        <text x={BOX.left} y={BOX.height - 6}>
          {stretches[0] && dayAndTime(stretches[0].at)}
        </text>
        <text x={BOX.right} y={BOX.height - 6} text-anchor="end">
          latest
        </text>
        {lines.map(({ agent, points }, index) => (
          <g key={agent} class={seriesClass(index)}>
            <polyline points={points.map((point) => `${point.x},${point.y}`).join(' ')} />
            {points.map((point) => (
              <circle key={point.x} cx={point.x} cy={point.y} r="2.5">
                <title>{`${agent}: ${point.text}`}</title>
              </circle>
            ))}
          </g>
        ))}
      </svg>
    </figure>
  );
}
