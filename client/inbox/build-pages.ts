/** Bundles the pages into dist/inbox. Only `npm run build` runs this. */

import { readFile, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

const outdir = 'dist/inbox';
const BUNDLED = ['preact', 'diff', '@fontsource-variable/inter'];

await build({
  entryPoints: ['main.tsx', 'style.css', 'icon.svg'].map((file) => `client/inbox/web/${file}`),
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['es2023', 'chrome111', 'firefox115', 'safari16.4'],
  loader: { '.woff2': 'file', '.svg': 'copy' },
  logLevel: 'warning',
});

const licences = BUNDLED.map(async (name) => `${name}\n\n${await readFile(`node_modules/${name}/LICENSE`, 'utf8')}`);
await writeFile(`${outdir}/licences.txt`, (await Promise.all(licences)).join('\n\n'));
