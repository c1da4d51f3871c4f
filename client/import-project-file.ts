/** Loads a user's TypeScript or JavaScript file as the rest of their project is loaded: by its `tsconfig.json`. */

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { createPathsMatcher, getTsconfig, type TsConfigResult } from 'get-tsconfig';
import { createJiti, type JitiOptions } from 'jiti';

const OWN_TSCONFIG = join(dirname(createRequire(import.meta.url).resolve('countersign/package.json')), 'tsconfig.json');
const EXTENSIONS = ['.js', '.mjs', '.cjs', '.ts', '.tsx', '.mts', '.cts', '.jsx', '.json'];

/** The part of Babel's syntax tree that holds a string. */
type Literal = { node: { value: string }; key: unknown; parent: { callee?: { type: string } } };

/** TypeScript finds `mail.tsx` by the name `mail.js`, and jiti only by `mail.jsx`. This renames such imports. */
function findingTsx(tsconfig: TsConfigResult): JitiOptions['transform'] {
  const mapped = createPathsMatcher(tsconfig);
  const stock = createJiti(tsconfig.path, { fsCache: false });
  return (options) => {
    const StringLiteral = ({ node, key, parent }: Literal): void => {
      const isImport = key === 'source' || parent.callee?.type === 'Import';
      if (!isImport || !node.value.endsWith('.js')) return;
      const files = node.value.startsWith('.')
        ? [resolve(options.filename ?? '', '..', node.value)]
        : mapped?.(node.value);
      if (files?.some((file) => existsSync(file.replace(/js$/, 'tsx')))) node.value += 'x';
    };
    return {
      code: stock.transform({ ...options, babel: { ...options.babel, plugins: [{ visitor: { StringLiteral } }] } }),
    };
  };
}

function optionsOf(tsconfig: TsConfigResult): JitiOptions {
  const { path, config } = tsconfig;
  // In a clone, its paths lead to the sources, and the command runs the build.
  if (resolve(path) === OWN_TSCONFIG) return {};
  const { jsx, jsxFactory, jsxFragmentFactory, jsxImportSource } = config.compilerOptions ?? {};
  if (!jsx) return { tsconfigPaths: path };
  return {
    tsconfigPaths: path,
    jsx:
      jsx === 'react' || jsxFactory
        ? { runtime: 'classic', pragma: jsxFactory, pragmaFrag: jsxFragmentFactory }
        : { runtime: 'automatic', importSource: jsxImportSource },
    transform: findingTsx(tsconfig),
    // The cache would not notice a change to these settings.
    fsCache: false,
  };
}

export async function importProjectFile<Exports>(path: string, options: JitiOptions = {}): Promise<Exports> {
  const load = (project: JitiOptions): Promise<Exports> =>
    createJiti(path, { extensions: EXTENSIONS, jsx: { runtime: 'automatic' }, ...project, ...options }).import(path);
  let tsconfig: TsConfigResult | null;
  try {
    tsconfig = getTsconfig(dirname(path));
  } catch (fault) {
    // In production it often extends a package that is not installed, and most files need nothing from it.
    return load({}).catch((cause: Error) => {
      throw new Error(`Its tsconfig.json was left out: ${(fault as Error).message} ${cause.message}`, { cause });
    });
  }
  return load(tsconfig ? optionsOf(tsconfig) : {});
}
