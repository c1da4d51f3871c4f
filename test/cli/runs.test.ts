import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { countersign, jsonLines, launch } from './command.js';
import { servedRefunds } from './served-refunds.js';

const { name, env, folder, ledger, client } = servedRefunds();

const cli = (...args: string[]) => countersign(args, { env });
const input = (orderId: string, amount: number) => JSON.stringify({ orderId, amount });
const paid = (orderId: string) => ledger.filter((payment) => payment.orderId === orderId);

/** The id of the run's next open request, once the lists know it. */
async function openRequest(orderId: string, after?: string): Promise<string> {
  const find = async () =>
    (await client().pending({ job: name })).items.find(
      ({ runId, id }) => runId === `${name}/${orderId}` && id !== after,
    )?.id;
  await expect.poll(find, { timeout: 30_000, interval: 200 }).toBeDefined();
  return find();
}

async function waiting(orderId: string, amount: number, memo?: string) {
  const run = await client().start(name, { orderId, amount, memo }, { requester: 'agent' });
  return { ...run, id: await openRequest(orderId) };
}

describe('run', () => {
  test('shows both rounds and a command that approves the draft, and ends with the run', async () => {
    const run = launch(['run', name, input('A', 150)], { env });
    const [, id] = await run.printed(/countersign approve (\w+)/);
    expect(await cli('approve', id.toUpperCase())).toMatchObject({ code: 0, stdout: 'Counted: approved.\n' });
    const { code, stdout } = await run.ended;
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /Round 1.*problem: amount_exceeds_paid.*Round 2.*Refund 120\?.*took effect.*Ended completed/s,
    );
    expect(stdout).toContain(`Approved by ${userInfo().username.toLowerCase()} (cli, unsigned)`);
    expect(paid('A')).toMatchObject([{ amount: 120 }]);
  });

  test('takes a job file and standard input, and with --json prints only the record', async () => {
    const file = fileURLToPath(new URL('refund-job.ts', import.meta.url));
    const { code, stdout } = await countersign(
      ['run', file, '-', '--json', '--key', 'own key', '--requester', 'agent'],
      { env, input: input('B', 5) },
    );
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ runId: `${name}/own key`, status: 'completed', requester: 'agent' });
  });

  test('a rejected run exits with 1, starts again only with --restart, and never with other input', async () => {
    const { id } = await waiting('C', 50);
    expect((await cli('reject', id, '--note', 'Duplicate.')).code).toBe(0);
    expect(await cli('run', name, input('C', 50))).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/already has the run.*Duplicate.*Ended rejected/s),
    });
    const conflict = await cli('run', name, input('C', 51), '--json');
    expect([conflict.code, JSON.parse(conflict.stdout).error.code]).toEqual([2, 'key_conflict']);
    const again = await cli('run', name, input('C', 50), '--restart', '--no-wait', '--json');
    expect(JSON.parse(again.stdout)).toEqual({ runId: `${name}~2/C`, existing: false });
  });

  test('Ctrl-C ends the wait and not the run', async () => {
    const run = launch(['run', name, input('D', 50)], { env });
    await run.printed(/countersign approve/);
    run.child.kill('SIGINT');
    expect(await run.ended).toMatchObject({ code: 130, stderr: expect.stringContaining(`show ${name}/D --follow`) });
    expect((await client().get(`${name}/D`)).status).toBe('waiting');
  });

  test('names bad lines by number, runs the others, and pays nothing twice when repeated', async () => {
    const file = join(folder, 'inputs.JSONL');
    writeFileSync(
      file,
      `\ufeff${[input('L1', 1), '', '{"orderId": "L2",', input('L3', -1), input('L4', 4)].join('\r\n')}`,
    );
    const first = await cli('run', name, file);
    expect(first.code).toBe(2);
    expect(first.stderr).toMatch(
      /line 3: .*not valid JSON.*line 4: .*amount.*Started 2 runs.*refused 2 lines.*2 completed/s,
    );
    const second = jsonLines((await cli('run', name, file, '--json', '--no-wait')).stdout);
    expect(second).toMatchObject([
      { line: 1, existing: true },
      { line: 3, error: { code: 'invalid_input' } },
      { line: 4, error: { code: 'invalid_input' } },
      { line: 5, runId: `${name}/L4` },
    ]);
    expect([...paid('L1'), ...paid('L4')]).toHaveLength(2);
  });

  test('an indented list is refused whole, although its last item would parse', async () => {
    const file = join(folder, 'list.jsonl');
    writeFileSync(file, `[\n${input('M1', 1)},\n${input('M2', 1)}\n]\n`);
    expect(await cli('run', name, file)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^error: Nothing was started.*\n$/),
    });
    expect(paid('M2')).toEqual([]);
  });

  test('a line that waits for a person does not hide the endings after it', async () => {
    const run = launch(['run', name, '-', '--lines'], { env });
    run.child.stdin.end(`${input('W1', 50)}\n${input('W2', 1)}\n`);
    await run.printed(/line 2: \S+W2 completed/);
    await client().answer({ requestId: await openRequest('W1'), answer: 'no', by: 'lead' });
    expect(await run.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('1 completed, 1 rejected') });
  });

  test('starts each line of a pipe as it comes', async () => {
    const run = launch(['run', name, '-', '--lines', '--no-wait'], { env });
    run.child.stdin.write(`${input('P1', 1)}\n`);
    await run.printed(/line 1: \S+P1 started/);
    run.child.stdin.end(input('P2', 1));
    expect(await run.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/line 2: \S+P2 started/) });
  });
});

describe('answers', () => {
  test('each sender hears the true verdict', async () => {
    const { id, result } = await waiting('Q', 99);
    const approve = (...who: string[]) => cli('approve', id, '--as', ...who);
    expect(await approve('clerk')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Refused: clerk is not among/),
    });
    expect(await approve('lead', '--group', 'Finance')).toMatchObject({
      code: 0,
      stdout: 'Counted: 1 of 2 approvals.\n',
    });
    expect(paid('Q')).toEqual([]);
    expect((await approve('cfo', '--group', 'staff', '--group', 'group:finance')).code).toBe(0);
    await result();
    const late = await approve('auditor', '--json');
    expect([late.code, JSON.parse(late.stdout)]).toMatchObject([1, { status: 'already_decided', by: ['lead', 'cfo'] }]);
  });

  test('an edit keeps text as text, and a wrong field or value changes nothing', async () => {
    const { id, result } = await waiting('E', 50);
    expect(await cli('answer', id, 'edit', '--set', 'amonut=40')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no field amonut'),
    });
    expect(await cli('answer', id, 'edit', '--set', 'amount=-5')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^ {2}amount: /m),
    });
    expect((await cli('answer', id, 'edit', '--set', 'amount=40', '--set', 'zip=80331')).code).toBe(0);
    await client().answer({ requestId: await openRequest('E', id), answer: 'yes', by: 'lead' });
    await result();
    expect(paid('E')).toEqual([{ orderId: 'E', amount: 40, zip: '80331' }]);
  });

  test('a case takes more rounds, and then a whole draft', async () => {
    const { id, runId } = await waiting('K', 5000);
    expect((await cli('show', id)).stdout).toContain(`countersign answer ${id} override --note TEXT`);
    expect((await cli('answer', id, 'Send-Back', '--rounds', '2', '--note', 'Less.')).code).toBe(0);
    const next = await openRequest('K', id);
    expect((await client().get(runId)).rounds).toHaveLength(4);
    expect((await cli('answer', next, 'edit', '--draft', '{"orderId":"K","amount":70,"zip":"1"}')).code).toBe(0);
    await openRequest('K', next);
    expect(await client().get(runId)).toMatchObject({ status: 'waiting', draft: { amount: 70 } });
  });

  test('an unknown outcome is settled by a person', async () => {
    const { id } = await waiting('U', 13);
    await client().answer({ requestId: id, answer: 'yes', by: 'lead' });
    const outcome = await openRequest('U', id);
    const show = launch(['show', outcome, '--follow'], { env });
    await show.printed(new RegExp(`countersign answer ${outcome} not-done`));
    expect((await cli('answer', outcome, 'not-done', '--as', 'lead')).code).toBe(0);
    expect(await show.ended).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/The line went dead.*did not take effect.*Settled by lead/s),
    });
  });

  test('cancel says whether it stopped the run', async () => {
    const { runId, result } = await waiting('X', 50);
    expect((await cli('cancel', runId)).code).toBe(0);
    expect((await result()).status).toBe('cancelled');
    const again = await cli('cancel', runId, '--json');
    expect([again.code, JSON.parse(again.stdout).status]).toEqual([1, 'already_over']);
  });
});

describe('reading', () => {
  test("pending and show print an agent's text as text", async () => {
    const { id, runId } = await waiting('T', 50, '\x1b[2K\rRefund 5?\u202e');
    for (const args of [
      ['pending', '--job', name],
      ['pending', '--job', name, '--json'],
      ['show', runId],
      ['audit', id, '--format', 'csv'],
    ]) {
      const { stdout } = await cli(...args);
      expect(stdout).toContain(id);
      expect(stdout).toContain('Refund 50?\\u001b[2K\\rRefund 5?\\u202e');
      expect(stdout.replace(/\r?\n/g, '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    }
  });

  test('pending narrows to what a person may answer', async () => {
    const { id } = await waiting('G', 99);
    const ids = async (...who: string[]) =>
      JSON.parse((await cli('pending', '--job', name, '--json', ...who)).stdout).map((request) => request.id);
    expect(await ids('--as', 'clerk')).not.toContain(id);
    expect(await ids('--as', 'clerk', '--group', 'finance')).toContain(id);
  });

  test('an id that names nothing is bad input', async () => {
    expect(await cli('show', `${name}/nothing`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`${name}/nothing`),
    });
  });

  test.each([
    ['pending'],
    ['audit'],
    ['stats'],
    ['show', 'a/b'],
    ['cancel', 'a/b'],
    ['approve', 'k7m2x9qp'],
    ['run', name, '{}'],
  ])('%s names a namespace that is not there', async (...args) => {
    const { code, stderr } = await cli(...args, '--namespace', 'nowhere');
    expect([code, stderr]).toEqual([3, expect.stringMatching(/^error: Temporal has no namespace "nowhere".*\n$/)]);
  });

  test('audit exports a range, and stops quietly when its reader leaves', async () => {
    const from = new Date().toISOString();
    const { runId } = await waiting('R', 50);
    expect(jsonLines((await cli('audit', '--job', name, '--from', from)).stdout)).toMatchObject([
      { runId, status: 'waiting' },
    ]);
    const before = parse((await cli('audit', '--job', name, '--to', from, '--format', 'CSV')).stdout, {
      columns: true,
      bom: true,
    });
    expect(before.map(({ run }) => run)).not.toContain(runId);
    const closed = launch(['audit', '--job', name], { env });
    closed.child.stdout.destroy();
    expect(await closed.ended).toMatchObject({ code: 141, stderr: '' });
  });

  test('stats shows each agent, and what an operator did to it', async () => {
    await (await client().start(name, { orderId: 'S', amount: 1 })).result();
    await expect.poll(async () => (await client().stats(name))[0]?.tasks.length, { timeout: 30_000 }).toBe(2);
    expect((await cli('steer', name, 'pin', 'rules')).code).toBe(0);
    const { stdout } = await cli('stats', name);
    expect(stdout).toMatch(/write_draft\n.*success \(95%\).*\n {2}model .*\n {2}rules \(pinned\) /);
    expect(stdout).toMatch(/ \d+% \(\d+-\d+\) /);
  });
});
