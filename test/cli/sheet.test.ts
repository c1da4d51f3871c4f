import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { countersign } from './command.js';
import { servedRefunds } from './served-refunds.js';

const { name, env, folder, ledger, client } = servedRefunds();

function run(file: string, content: string | Buffer) {
  writeFileSync(join(folder, file), content);
  return countersign(['run', name, file], { cwd: folder, env });
}

test("Excel's file starts the same runs as a clean one", async () => {
  const clean = await run('clean.csv', 'orderId,amount,memo\n007,5,\nÖ-2,6,"a\nb"\n');
  expect(clean).toMatchObject({ code: 0, stdout: expect.stringContaining(`row 2: ${name}/007 completed`) });
  const saved = await run('Saved.CSV', '\uFEFFOrder ID;Amount;Memo\r\n007;5;\r\nÖ-2;6;"a\r\nb"\r\n;;\r\n');
  expect(saved).toMatchObject({ code: 0, stderr: expect.stringContaining('Started 0 runs; 2 existed already') });
  expect(ledger.map(({ orderId, amount }) => `${orderId} ${amount}`).sort()).toEqual(['007 5', 'Ö-2 6']);
});

test('every fault is named, and the good rows do not start either', async () => {
  const { code, stderr } = await run('bad.csv', 'orderId,amount\nA,1\nB,-2\nC,"1,234"\nA,3\n');
  expect(code).toBe(2);
  expect(stderr.split('\n').map((line) => line.trim())).toEqual([
    'error: Nothing was started from bad.csv.',
    'Cell B3 (amount): Too small: expected number to be >0',
    'Cell B4 (amount): "1,234" could have a thousands separator or decimals. Write 1234 or 1.2340.',
    'Row 5 has the same key as row 2, so they are one run.',
    '',
  ]);
  await expect(client().get(`${name}/A`)).rejects.toMatchObject({ code: 'not_found' });
});

test.each([
  ['ansi.csv', Buffer.from('orderId,amount\nMüller,1', 'latin1'), 'Save it as UTF-8'],
  ['book.xlsx', 'PK', 'Save the sheet as "CSV UTF-8"'],
])('%s is refused with the way to save it', async (file, content, advice) => {
  expect(await run(file, content)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
});
