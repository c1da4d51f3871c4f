// npm run bench:routing -- DIR [--plot routing.svg] [--tasks 2000] [--seeds 20] [--json]
// Replays recorded outcomes against the product's policy and against Thompson sampling.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { plot } from './routing/plot.mjs';
import { BadInput, readOutcomes } from './routing/read-outcomes.mjs';
import { meanRegrets, SCENARIOS, workOf } from './routing/replay.mjs';
import thompsonPolicy from './routing/thompson.mjs';
import countersignPolicy from './routing-policy.mjs';

const POLICIES = { Countersign: countersignPolicy, 'Thompson sampling': thompsonPolicy };
const OPTIONS = {
  plot: { type: 'string', default: 'routing.svg' },
  tasks: { type: 'string', default: '2000' },
  seeds: { type: 'string', default: '20' },
  json: { type: 'boolean' },
};

/** npm runs scripts in the package's folder, and says where the person was. */
const typedPath = (path) => resolve(process.env.INIT_CWD ?? '.', path);

function countOf(values, option, most) {
  const count = Number(values[option]);
  if (Number.isInteger(count) && count >= 1 && count <= most) return count;
  throw new BadInput(`--${option} must be a whole number from 1 to ${most}.`);
}

function compare({ name, attempts }, options) {
  const work = workOf(attempts);
  if (work.length === 0) throw new BadInput(`${name}: no task type has outcomes of two agents to choose between.`);
  const panels = Object.entries(SCENARIOS).map(([title, scenario]) => ({
    scenario: title,
    lines: Object.entries(POLICIES).map(([policy, create]) => ({
      policy,
      regrets: meanRegrets(work, create, { ...options, scenario }),
    })),
  }));
  return { name, panels };
}

function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length !== 1)
    throw new BadInput('Name one folder of .csv or .jsonl files: npm run bench:routing -- DIR');
  const options = { tasks: countOf(values, 'tasks', 100_000), seeds: countOf(values, 'seeds', 200) };
  const files = readOutcomes(typedPath(positionals[0])).map((file) => compare(file, options));
  const rows = files.flatMap(({ name, panels }) =>
    panels.map(({ scenario, lines }) => {
      const [countersign, thompson] = lines.map(({ regrets }) => Number(regrets.at(-1).toFixed(1)));
      return { file: name, scenario, countersign, thompson };
    }),
  );
  const total = (policy) => rows.reduce((sum, row) => sum + row[policy], 0);
  const ratio = total('thompson') > 0 ? Number((total('countersign') / total('thompson')).toFixed(3)) : null;
  if (values.json) console.log(JSON.stringify({ rows, ratio }));
  else {
    console.log(`Extra failed first attempts in ${options.tasks} tasks, the mean of ${options.seeds} streams:`);
    console.table(rows);
    if (ratio !== null) console.log(`Countersign makes ${ratio} of Thompson sampling's.`);
  }
  writeFileSync(typedPath(values.plot), plot(files));
  console.error(`The plot is in ${typedPath(values.plot)}`);
}

try {
  main();
} catch (error) {
  // Node's own errors about options and files have a code, and name their cause.
  if (!(error instanceof BadInput) && !error.code) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
