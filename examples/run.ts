/** `npm run example -- NAME [--json]` */

import { Argument, Command, InvalidArgumentError } from 'commander';

interface ExampleOptions {
  maxRounds?: number;
}

/** Each prints its story, and returns its result. */
const EXAMPLES: Record<string, () => Promise<{ main(options: ExampleOptions): Promise<object> }>> = {
  confirm: () => import('./confirm/main.js'),
  review: () => import('./review/main.js'),
  learn: () => import('./learn/main.js'),
  'own-workflows': () => import('./own-workflows/main.js'),
};

function rounds(text: string): number {
  if (/^([1-9]|1\d|20)$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 20.');
}

await new Command('npm run example --')
  .addArgument(new Argument('<name>').choices(Object.keys(EXAMPLES)))
  .option('--json', 'end with the result as one line of JSON')
  .option('--max-rounds <number>', 'for review: how many rounds it may take', rounds)
  .action(async (name: string, options: ExampleOptions & { json?: boolean }) => {
    const example = await EXAMPLES[name]?.();
    const result = await example?.main(options);
    if (options.json) console.log(JSON.stringify(result));
  })
  .parseAsync();
