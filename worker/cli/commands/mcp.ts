import type { Command } from 'commander';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { addServerOptions, nonBlank, repeated, wholeNumber } from '../options.js';
import type { McpOptions } from '../serving/serve-gateway.js';

const listed = (text: string, earlier: string[] = []): string[] =>
  [...earlier, ...text.split(',').map((item) => item.trim())].filter(Boolean);

export function addMcpCommand(program: Command): void {
  const command = program
    .command('mcp')
    .summary('put approvals in front of an MCP server')
    .description('Serve a mirror of an MCP server over stdio. Every tool needs approval unless you allow it.')
    .usage('[options] (-- <command...> | <url>)')
    .argument('<upstream...>', "the server's command and arguments, or its URL")
    .option('--allow <tools>', 'tools that need no approval, such as "read_*,search"', listed)
    .option('--trust-read-only', 'also allow the tools that the server says are read-only')
    .option(
      '--policy <file>',
      'a module whose function lets each call through, refuses it or names its approvers',
      nonBlank,
    )
    .option(
      '--public-key <file>',
      "the inbox's key; repeatable (default: COUNTERSIGN_PUBLIC_KEYS, or that of dev)",
      repeated,
    )
    .option('--trust-signals', 'count unsigned answers, which an agent with a shell can give too')
    .option('--approver <who>', 'a person or group:NAME who may approve; repeatable (default: anyone)', listed)
    .option('--quorum <n>', 'how many people must approve (default: 1)', wholeNumber(1, BOUNDS.approvers))
    .option('--deadline <duration>', 'how long a call waits for approval', '1 day')
    .option('--notify <file>', 'a module whose default export is a list of notifiers')
    .option('--env <name[=value]>', "a variable to pass to the server's command; repeatable", repeated)
    .option('--header <name: value>', `a header for the URL, in which \${NAME} is read from the environment`, repeated)
    .option('--name <name>', 'what approvers know the server as (default: the name that it gives itself)', nonBlank)
    .option('--id <id>', 'treat every gateway with this id and name as one server, wherever it runs', nonBlank)
    .option('--requester <name>', 'who the record says asked', 'agent')
    .option('--wait <seconds>', 'how long a call waits before the agent hears "pending"', wholeNumber(1, 3600), 45);

  addServerOptions(command).action(async (upstream: string[], options: McpOptions) => {
    const { serveGateway } = await import('../serving/serve-gateway.js').catch((cause: NodeJS.ErrnoException) => {
      if (cause.code !== 'ERR_MODULE_NOT_FOUND' || !cause.message.includes('@modelcontextprotocol/')) throw cause;
      const install = 'npm install @modelcontextprotocol/client@2 @modelcontextprotocol/server@2';
      throw new CountersignError(
        'not_set_up',
        `The gateway needs the MCP libraries. Beside countersign, run: ${install}`,
      );
    });
    await serveGateway(upstream, options);
  });
}
