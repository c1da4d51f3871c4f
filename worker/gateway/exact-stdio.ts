import { pipeline, Transform } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { parseMessage, withNumbersRestored } from '../../activities/agents/mcp/quoted-numbers.js';

/** A line that is not JSON, or is too long, goes on as it is, for the SDK to refuse. */
function eachLine(rewrite: (line: string) => string): Transform {
  const decoder = new StringDecoder();
  let partLine = '';
  const rewritten = (line: string): string => {
    try {
      return `${rewrite(line)}\n`;
    } catch {
      return `${line}\n`;
    }
  };
  return new Transform({
    transform(bytes: Buffer, _encoding, done) {
      const lines = decoder.write(bytes).split('\n');
      lines[0] = partLine + lines[0];
      partLine = lines.pop() ?? '';
      for (const line of lines) this.push(rewritten(line));
      if (partLine.length > STDIO_DEFAULT_MAX_BUFFER_SIZE) {
        this.push(partLine);
        partLine = '';
      }
      done();
    },
  });
}

/** The line to the agent. Long numbers are quoted and noted on the way in, and are numbers again on the way out. */
export class ExactStdio extends StdioServerTransport {
  constructor() {
    const input = eachLine((line) => JSON.stringify(parseMessage(line)));
    const output = eachLine(withNumbersRestored);
    super(input, output);
    // The SDK hears of a broken pipe from the two streams that it was given.
    pipeline(process.stdin, input, () => {});
    pipeline(output, process.stdout, () => {});
  }

  /** An input that is still being read would keep the process alive. */
  override async close(): Promise<void> {
    await super.close();
    process.stdin.destroy();
  }
}
