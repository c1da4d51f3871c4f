/**
 * Every step's name, by the longest remaining path through the steps that need it: the order in which ready steps
 * should start. `steps` are in dependency order. With nothing learned, and on ties, the declared order holds.
 */
export function longestPathFirst(
  steps: { name: string; needs: string[] }[],
  expectedMs: Record<string, number>,
): string[] {
  const names = steps.map(({ name }) => name);
  const learned = new Map(Object.entries(expectedMs));
  const known = names.flatMap((name) => learned.get(name) ?? []);
  if (known.length === 0) return names;
  const averageMs = known.reduce((sum, ms) => sum + ms, 0) / known.length;

  // Going backwards, a step's entry holds the longest path after it until its own time is added.
  const pathMs = new Map<string, number>();
  const pathOf = (name: string): number => pathMs.get(name) ?? 0;
  for (const { name, needs } of steps.toReversed()) {
    pathMs.set(name, pathOf(name) + (learned.get(name) ?? averageMs));
    for (const need of needs) pathMs.set(need, Math.max(pathOf(need), pathOf(name)));
  }
  return names.sort((a, b) => pathOf(b) - pathOf(a));
}
