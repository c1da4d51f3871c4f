import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readSettings } from '../../client/temporal/settings.js';
import { loadJobs } from '../../worker/serving/load-jobs.js';

const jobFile = (imports: string) => `${imports}
import { job, task } from 'countersign';
import { z } from 'zod';
const input = z.object({});
const draft = task({ name: 'write', description: 'Write.', input, output: input, agents: { rules: () => <object>{} } });
export const mail = job({
  name: text.replaceAll(' ', '_'), input, steps: { draft },
  review: { checks: { never: () => false } }, confirm: { ask: () => 'Send?', approvers: ['ann'] }, action: { run: () => {} },
});`;

const runtime = (name: string) => ({
  [`node_modules/${name}/jsx-runtime.js`]: `exports.jsx = (tag, { children }) => '${name} ' + tag + ' ' + children;`,
});
const tsconfig = (compilerOptions: object) => ({ 'tsconfig.json': JSON.stringify({ compilerOptions }) });
const paths = { '@/*': ['./absent/*', './src/*'] };
const plain = { 'src/text.ts': `export const text: string = 'found';` };
const markup = { 'src/text.tsx': 'export const text: string = <b>found</b>;' };

async function project(files: Record<string, string>) {
  const root = await mkdtemp(join(tmpdir(), 'countersign project '));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), text);
  }
  return root;
}

async function textIn(from: string, files: Record<string, string>) {
  const root = await project({ ...files, 'jobs/job.ts': jobFile(`import { text } from '${from}';`) });
  return (await loadJobs(join(root, 'jobs/job.ts')))[0].name.replaceAll('_', ' ');
}

test.each([
  ['paths', '@/text', { ...plain, ...tsconfig({ paths }) }, 'found'],
  ['baseUrl', 'src/text.js', { ...plain, ...tsconfig({ baseUrl: '.' }) }, 'found'],
  [
    'paths that are inherited, in a file with a byte order mark and comments',
    '@/text.js',
    {
      ...plain,
      'tsconfig.json': '\ufeff{ "extends": "./base", /* ours */ }',
      'base.json': JSON.stringify({ compilerOptions: { paths } }),
    },
    'found',
  ],
  [
    'a tsconfig.json that extends what is not installed',
    '../src/text',
    { ...plain, 'tsconfig.json': '{ "extends": "absent" }' },
    'found',
  ],
  ['JSX and no tsconfig.json', '../src/text', { ...markup, ...runtime('react') }, 'react b found'],
  [
    'JSX in JavaScript',
    '../src/text',
    { 'src/text.jsx': 'export const text = <b>found</b>;', ...runtime('react') },
    'react b found',
  ],
  [
    'JSX imported as .js',
    '../src/text.js',
    { ...markup, ...runtime('react'), ...tsconfig({ jsx: 'preserve' }) },
    'react b found',
  ],
  [
    'JSX of another library, through paths',
    '@/text.js',
    { ...markup, ...runtime('mails'), ...tsconfig({ paths, jsx: 'react-jsx', jsxImportSource: 'mails' }) },
    'mails b found',
  ],
  [
    'a JSX factory',
    '../src/text',
    {
      'src/text.tsx': `const h = (tag, _, text) => tag + text; ${markup['src/text.tsx']}`,
      ...tsconfig({ jsx: 'react', jsxFactory: 'h' }),
    },
    'bfound',
  ],
])('a job file loads with %s', async (_name, from, files, text) => {
  expect(await textIn(from, files)).toBe(text);
});

test('a tsconfig.json that is needed and cannot be read is named', async () => {
  const files = { ...plain, 'tsconfig.json': JSON.stringify({ extends: 'absent', compilerOptions: { paths } }) };
  await expect(textIn('@/text', files)).rejects.toThrow(/tsconfig.json was left out.*'absent'.*'@\/text'/);
});

test('a codec loads as a job file does', async () => {
  const codec = `import { text } from '@/text'; export default { encode: () => text, decode: () => text };`;
  const root = await project({ ...plain, ...tsconfig({ paths }), 'codec.ts': codec });
  vi.stubEnv('COUNTERSIGN_CODEC', join(root, 'codec.ts'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await readSettings({})).payloadCodecs[0].encode([])).toBe('found');
});
