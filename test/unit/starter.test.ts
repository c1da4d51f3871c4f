import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeStarter } from '../../worker/cli/set-up/starter.js';
import { scratchFolder } from '../production/support.js';

const MANIFEST = { name: 'shop', scripts: { test: 'jest' }, dependencies: { zod: '4.1.0', countersign: 'file:../c' } };

async function projectWith(files: Record<string, string>) {
  const folder = await scratchFolder();
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  return { folder, read: (name: string) => readFile(join(folder, name), 'utf8') };
}

test.each([
  ['two spaces', (manifest) => `${JSON.stringify(manifest, null, 2)}\n`, ''],
  ['tabs', (manifest) => `${JSON.stringify(manifest, null, '\t')}\n`, ''],
  ['Windows', (manifest) => `${JSON.stringify(manifest, null, 4)}\n`.replaceAll('\n', '\r\n'), '\ufeff'],
])('a project saved with %s keeps its layout, its versions and its own test command', async (_how, save, mark) => {
  const { folder, read } = await projectWith({ 'package.json': mark + save(MANIFEST), '.gitignore': 'mine\n' });
  expect(await writeStarter(folder)).toEqual({
    written: ['job.ts', 'job.test.ts', 'package.json'],
    testCommand: 'npx vitest run job.test.ts',
  });
  const { vitest } = JSON.parse(await readFile('package.json', 'utf8')).devDependencies;
  expect(await read('package.json')).toBe(save({ ...MANIFEST, devDependencies: { vitest } }));
  expect(await read('.gitignore')).toBe('mine\n');
});

test.each([
  [{ 'job.ts': 'mine' }, 'job.ts exists'],
  [{ 'package.json': '{ "name": ' }, 'is not a valid package.json'],
  [{ 'package.json': '{ "dependencies": [] }' }, 'dependencies'],
])('%j is refused before anything is written', async (files, text) => {
  const { folder } = await projectWith(files);
  await expect(writeStarter(folder)).rejects.toThrow(text);
  expect(await readdir(folder)).toEqual(Object.keys(files));
});

test('a file in place of the directory is named', async () => {
  const { folder } = await projectWith({ taken: '' });
  await expect(writeStarter(join(folder, 'taken'))).rejects.toThrow('Cannot write in');
});
