// npm run bench:routing -- [DIR] [--plot routing.svg] [--tasks 2000] [--seeds 20] [--json]
// Replays the outcomes in DIR, or else made-up worlds, against the product's policy and against Thompson sampling.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { plot } from './routing/plot.mjs';
import { BadInput, readOutcomes } from './routing/read-outcomes.mjs';
import { regretsOf, SCENARIOS, workOf } from './routing/replay.mjs';
import thompsonPolicy from './routing/thompson.mjs';
import { attemptsIn, WORLDS } from './routing/worlds.mjs';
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

function recorded({ name, attempts }) {
  const work = workOf(attempts);
  if (work.length === 0) throw new BadInput(`${name}: no task type has outcomes of two agents to choose between.`);
  return { name, workFor: () => work };
}

/** Each stream has a world of that kind to itself. */
function madeUp([name, world]) {
  return { name, workFor: (seed) => workOf(attemptsIn(world, seed)) };
}

function compare({ name, workFor }, options) {
  const works = Array.from({ length: options.seeds }, (_, seed) => workFor(seed));
  const panels = Object.entries(SCENARIOS).map(([title, scenario]) => ({
    scenario: title,
    lines: Object.entries(POLICIES).map(([policy, create]) => ({
      policy,
      ...regretsOf(works, create, { ...options, scenario }),
    })),
  }));
  return { name, panels };
}

const tenths = (value) => Number(value.toFixed(1));

function rowsOf({ name, panels }) {
  return panels.map(({ scenario, lines }) => {
    const [countersign, thompson] = lines.map(({ regrets }) => tenths(regrets.at(-1)));
    const [countersignWorst, thompsonWorst] = lines.map(({ worst }) => tenths(worst));
    return { file: name, scenario, countersign, thompson, countersignWorst, thompsonWorst };
  });
}

function ratioOf(rows) {
  const total = (policy) => rows.reduce((sum, row) => sum + row[policy], 0);
  return total('thompson') > 0 ? Number((total('countersign') / total('thompson')).toFixed(3)) : null;
}

function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length > 1)
    throw new BadInput('Name one folder of .csv or .jsonl files: npm run bench:routing -- DIR');
  const options = { tasks: countOf(values, 'tasks', 100_000), seeds: countOf(values, 'seeds', 200) };
  const [folder] = positionals;
  const sets = folder ? readOutcomes(typedPath(folder)).map(recorded) : Object.entries(WORLDS).map(madeUp);
  const files = sets.map((set) => compare(set, options));
  const rows = files.flatMap(rowsOf);
  const ratio = ratioOf(rows);
  const ratios = Object.fromEntries(files.map((file) => [file.name, ratioOf(rowsOf(file))]));
  if (values.json) console.log(JSON.stringify({ rows, ratio, ratios }));
  else {
    console.log(
      `Extra failed first attempts in ${options.tasks} tasks, the mean and worst of ${options.seeds} streams:`,
    );
    console.table(rows);
    if (ratio !== null) console.log(`Countersign makes ${ratio} of Thompson sampling's. For each set:`, ratios);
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
