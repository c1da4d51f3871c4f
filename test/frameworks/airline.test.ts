import { expect, test } from 'vitest';
import { runScript } from '../examples/run-script.js';

// The other ways share all but their agents, which have tests of their own.
test.each(['ai', 'http', 'mcp'])(
  "the airline's own calls come out as expected through %s",
  async (via) => {
    const { code, lines, stderr } = await runScript('eval:airline', ['--via', via]);
    expect([code, stderr]).toEqual([0, expect.stringContaining('10 of 10 as expected.')]);
    expect(lines.slice(0, 2).map((line) => JSON.parse(line))).toEqual([
      { id: 'cancel-after-exactly-a-day', problems: [], acted: 1 },
      { id: 'cancel-a-flown-trip', problems: ['already_flown', 'not_cancellable'], acted: 0 },
    ]);
  },
  240_000,
);
