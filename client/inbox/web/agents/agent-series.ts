/**
 * What the agents' plots draw. A stretch can hold a single attempt, which is all luck, so each point is the table's
 * own figure as it stood then. A line therefore ends at the table's value.
 */

import { recentFrom } from '../../../../workflows/core/routing/statistics.js';
import type { AgentStats, SeriesPoint } from '../../../types.js';

/** One value for each stretch, where there is enough to take it from. */
export type Line = (number | undefined)[];

/** With fewer, only the latest point is drawn. */
export const FEWEST_ATTEMPTS = 5;

const sum = (points: SeriesPoint[], part: (point: SeriesPoint) => number): number =>
  points.reduce((total, point) => total + part(point), 0);
const attemptsIn = (points: SeriesPoint[]): number => sum(points, ({ attempts }) => attempts);

/** Works back from today's mean, since the series has dropped its oldest stretches. */
export function meanSoFar(stats: AgentStats, figure: 'successRate' | 'meanMs'): Line {
  const { series, attempts, [figure]: mean } = stats;
  return series.map((_, index) => {
    const later = series.slice(index + 1);
    const tried = attempts - attemptsIn(later);
    if (mean === undefined || later.length === 0) return mean;
    const total = mean * attempts - sum(later, (point) => (point[figure] ?? 0) * point.attempts);
    return tried >= FEWEST_ATTEMPTS ? Math.max(0, total / tried) : undefined;
  });
}

export function recentShare(stats: AgentStats, agents: AgentStats[]): Line {
  return stats.series.map((_, index) => {
    const recent = ({ series }: AgentStats): SeriesPoint[] => series.slice(recentFrom(index + 1), index + 1);
    const all = attemptsIn(agents.flatMap(recent));
    const isDrawn = all >= FEWEST_ATTEMPTS || (all > 0 && index === stats.series.length - 1);
    return isDrawn ? attemptsIn(recent(stats)) / all : undefined;
  });
}
