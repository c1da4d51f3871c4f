/** Follows docs/tutorial.md in an empty folder, from its second step on. test/install covers the first. */

import { execFile } from 'node:child_process';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { launch, MAIN } from '../cli/command.js';
import { scratchFolder } from '../production/support.js';

const SAMPLE_ID = 'k7m2x9qp';
const DEV = /^npx countersign (dev .*)/;
const REQUEST_ID = /^\w{8}(?= {2}\w+ {2})/m;
const linesOf = (text) => text.trim().split('\n');

test('the tutorial prints what it says', { timeout: 240_000 }, async () => {
  const page = await readFile('docs/tutorial.md', 'utf8');
  const blocks = [...page.slice(page.indexOf('\n## 2.')).matchAll(/^```(\w+)\n(.*?)^```/gms)];
  const cwd = await scratchFolder();
  const env = { PATH: process.env.PATH, HOME: cwd, NODE: process.execPath, MAIN };
  let [requestId, lastCommand, lastOutput] = ['', '', ''];

  async function type(command) {
    const script = `npx() { shift; "$NODE" "$MAIN" "$@"; }; ${command.replace(SAMPLE_ID, requestId)}`;
    [lastCommand, lastOutput] = [command, (await promisify(execFile)('sh', ['-c', script], { cwd, env })).stdout];
    requestId = REQUEST_ID.exec(lastOutput)?.[0] ?? requestId;
  }

  async function startDev(args) {
    const dev = launch([...args.split(' '), '--port', '0', '--ui-port', '0', '--inbox-port', '0'], { cwd });
    onTestFinished(() => dev.child.kill() && dev.ended);
    [, env.TEMPORAL_ADDRESS] = await dev.printed(/Temporal +(\S+)\n/);
  }

  /** An output is always that of a command that only reads, which a reader would repeat too. */
  async function expectOutput(text) {
    let tries = 0;
    const output = async () => {
      if (tries++ > 0) await type(lastCommand);
      return linesOf(lastOutput.replace(REQUEST_ID, SAMPLE_ID).trim());
    };
    await expect.poll(output, { timeout: 60_000, interval: 300 }).toEqual(expect.arrayContaining(linesOf(text)));
  }

  for (const [, language, text] of blocks) {
    if (language === 'ts') await appendFile(join(cwd, 'expense.ts'), text);
    else if (language === 'text') await expectOutput(text);
    else if (DEV.test(text)) await startDev(DEV.exec(text)[1]);
    else for (const command of linesOf(text)) await type(command);
  }
  expect(linesOf(await readFile(join(cwd, 'payments.jsonl'), 'utf8'))).toHaveLength(2);
});
