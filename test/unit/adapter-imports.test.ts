import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('until it is given a client, an adapter loads its framework and no Temporal package', async () => {
  const entryPoints = ['client/tools/index.ts', 'client/tools/adapters/*.ts'];
  const options = {
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    packages: 'external',
    outdir: 'none',
  };
  const { inputs } = (await build({ entryPoints, ...options, tsconfigRaw: {} })).metafile;
  const loaded = new Set(Object.keys(inputs).filter((file) => /tools\/(index|adapters)/.test(file)));
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(path);
  }
  expect([...loaded].filter((name) => !inputs[name] && !name.startsWith('node:')).sort()).toEqual([
    ...['@langchain/core/messages', '@langchain/core/tools', '@langchain/langgraph', '@mastra/core/tools'],
    ...['@openai/agents', 'ai', 'lru-cache'],
  ]);
});
