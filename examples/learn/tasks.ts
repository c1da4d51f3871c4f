import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { source, task } from 'countersign';
import { mcp } from 'countersign/mcp';
import { z } from 'zod';

const folder = fileURLToPath(new URL('.', import.meta.url));
const filesystem = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const files = mcp({ command: process.execPath, args: [filesystem, folder] });

const input = z.object({ file: z.string(), round: z.int() });

export const readFile = source({
  name: 'read_file',
  input,
  output: z.string(),
  read: files.tool('read_text_file', { arguments: ({ file }) => ({ path: folder + file }) }),
});

const summaryOf = (text: string): string => `${text.split(/(?<=\.)\s/)[0]} (${text.trim().split(/\s+/).length} words)`;

let stumbled = false;

export const summarise = task({
  name: 'summarise',
  input,
  needs: { text: readFile },
  output: z.string(),
  backoff: '100 ms',
  agents: {
    // A stand-in for a service that stumbles once in the third round, and is down from the fourth on.
    flaky({ round }, { text }) {
      if (round > 3) throw new Error('The service is down.');
      if (round < 3 || stumbled) return summaryOf(text);
      stumbled = true;
      throw new Error('The service is busy.');
    },
    steady: (_input, { text }) => summaryOf(text),
  },
});
