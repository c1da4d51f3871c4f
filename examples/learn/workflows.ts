import { runTask, type TaskResult } from 'countersign/workflow';
import type { readFile, summarise } from './tasks.js';

export { countersignMemory } from 'countersign/workflow';

export async function summariseFile(input: { file: string; round: number }): Promise<TaskResult<string>> {
  const { output: text } = await runTask<typeof readFile>('read_file', input);
  return runTask<typeof summarise>('summarise', input, { text });
}
