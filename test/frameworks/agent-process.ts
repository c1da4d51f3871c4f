/** An agent in a process of its own. It takes one turn and prints it. While it is paused, it stays until it is killed. */

import { loadWay } from '../../examples/airline/ways/way.js';

const { via, access, directory, script, saved } = JSON.parse(process.env.AGENT as string);
const agent = await (await loadWay(via))(access, directory);
const turn = await (saved ? agent.resume(script, saved) : agent.start(script)).catch((error) => ({
  error: `${error}`,
}));
const { report } = process;
const native = (report.getReport() as { sharedObjects: string[] }).sharedObjects.filter((file) =>
  file.includes('temporal'),
);
process.send?.({ ...turn, native });
process.on('disconnect', () => process.exit());
