import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runRounds } from '../../../workflows/core/review/rounds.js';

/** Each step's needs among the earlier ones, its failed turns in a round, and the rounds in which the review faults it. */
const steps = fc.array(
  fc.record({
    needs: fc.uniqueArray(fc.nat(4), { maxLength: 2 }),
    failures: fc.nat(2),
    faultedIn: fc.subarray([1, 2]),
    source: fc.boolean(),
  }),
  { minLength: 1, maxLength: 6 },
);

/** What each occasion was asked, when calls finish in the order that `delays` gives. */
async function callsOf(script, concurrency, delays) {
  const specs = script.map(({ needs, source }, index) => ({
    ...{ name: `s${index}`, source, quick: true, maxAttempts: 3, timeoutMs: 1, backoffMs: 0 },
    needs: needs.filter((need) => need < index).map((need) => `s${need}`),
  }));
  const asked = {};
  async function replying(id, call, reply) {
    expect(asked).not.toHaveProperty([id]);
    asked[id] = structuredClone(call);
    for (let ticks = delays.next().value; ticks > 0; ticks--) await null;
    return reply;
  }
  const caller = {
    call(name, { successes, ...call }, { id }) {
      const faulted = specs.filter((_, index) => script[index].faultedIn.includes(Number(/\d+/.exec(id))));
      const replies = {
        countersignPlan: { plan: call.plan },
        countersignChoose: { agent: 'agent', why: '' },
        countersignCheck: { passed: [], problems: faulted.map(({ name }) => ({ code: 'bad', step: name })) },
      };
      return replying(id, { ...call, fresh: call.fresh?.toSorted() }, replies[name]);
    },
    takeTurn(spec, call, { id }) {
      const fails = call.before.length < script[specs.indexOf(spec)].failures;
      const fact = fails ? undefined : { value: [id, call.needs], evidence: [], bytes: 1 };
      return replying(id, call, { fact, attempts: [{ agent: 'agent', result: fails ? 'error' : 'success' }] });
    },
    now: () => 0,
    problemOf(error) {
      throw error;
    },
  };
  const spec = { job: 'job', steps: specs, draft: specs.at(-1).name, criteria: [], maxRounds: 3, concurrency };
  expect((await runRounds(caller, { spec, input: null }, [])).status).toBe('approved');
  return asked;
}

// A workflow takes the reply that a worker got ahead of it by that id alone.
test("an occasion's id stands for one call, in whatever order steps finish", async () => {
  const delays = fc.infiniteStream(fc.nat(12));
  const property = fc.asyncProperty(steps, fc.integer({ min: 1, max: 4 }), delays, async (script, width, delays) => {
    expect(await callsOf(script, width, delays)).toEqual(await callsOf(script, width, delays));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
