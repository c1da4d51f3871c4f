/** `npm run bench:rivals`: the refund on Countersign, LangGraph.js and Mastra, each syncing every commit to a SQLite file. */

import { compare, newFolder, startSide, tunedServer } from './sides/harness.js';

const { address } = await tunedServer();
for (const agentMs of [0, 1000]) {
  console.error(`With a drafting agent that takes ${agentMs} ms in each of the two rounds:`);
  const sides = {
    Countersign: await startSide('./countersign.mjs', { address, agentMs, quick: true }),
    'LangGraph.js': await startSide('../rivals/langgraph.mjs', { agentMs, folder: newFolder() }),
    Mastra: await startSide('../rivals/mastra.mjs', { agentMs, folder: newFolder() }),
  };
  await compare(sides, { passes: 3, alone: agentMs ? 3 : 11, loaded: 96, warmUp: 64 });
  for (const side of Object.values(sides)) side.stop();
}
process.exit();
