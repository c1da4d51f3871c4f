import { Client, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client';
import { shorten } from '../../../workflows/core/values/json.js';
import { type McpAddress, parseAddress, secretMask } from './address.js';
import { HttpTransport, STREAM_BROKE } from './http.js';
import { ProcessTransport } from './process.js';
import type { ServerHooks } from './read-message.js';

/** The longest delay that a timer takes. It lifts the SDK's own 60 s, so that the caller's signal governs. */
export const NO_TIMEOUT_MS = 2 ** 31 - 1;
const SHOWN_LENGTH = 600;
/** HTTP statuses with which a server turns a request away unread. 400 is not among them: some also reply so after the work. */
const TURNED_AWAY = [401, 403, 404, 405, 413, 429];

/** The server gave no answer. The message holds none of the server's settings. */
export class McpFault extends Error {
  override readonly name = 'McpFault';
  /** False where it is certain that the server did not act on the request. */
  readonly delivered: boolean;
  /** Trying again cannot help: the command does not exist, or the credentials are refused. */
  readonly lasting: boolean;

  constructor(message: string, delivered: boolean, lasting = false) {
    super(message);
    this.delivered = delivered;
    this.lasting = lasting;
  }
}

export interface ConnectionHooks extends ServerHooks {
  /** Runs on each new connection, before any request. */
  onConnect?(client: Client): Promise<void>;
}

interface Link {
  transport: ProcessTransport | HttpTransport;
  client: Client;
}

function causesOf(error: unknown): NodeJS.ErrnoException[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

/** One shared connection to a server, opened on first use and again after it was lost. */
export class McpConnection {
  readonly address: McpAddress;
  readonly mask: (text: string) => string;
  readonly #hooks: ConnectionHooks;
  readonly #transports = new Set<Link['transport']>();
  #link?: Promise<Link>;

  constructor(address: McpAddress, hooks: ConnectionHooks = {}) {
    this.address = parseAddress(address);
    this.mask = secretMask(this.address);
    this.#hooks = hooks;
  }

  /** Makes one request. Throws the server's own `ProtocolError`, or an `McpFault`. */
  async use<Result>(request: (client: Client) => Promise<Result>, mayRenew = true): Promise<Result> {
    const link = this.#link ?? this.#connect();
    const { client, transport } = await link;
    try {
      return await request(client);
    } catch (error) {
      if (error instanceof ProtocolError && error.code !== STREAM_BROKE) throw error;
      // The protocol says 404 for a session that the server has forgotten. Its reference server says 400.
      const forgotten =
        error instanceof SdkHttpError && [400, 404].includes(error.status) && client.transport?.sessionId;
      if (!forgotten || !mayRenew) throw this.#fault(error, transport, true);
      if (this.#link === link) this.#link = undefined;
      // The old link stays open for the requests that are still on it, which are about to learn the same.
      setTimeout(() => void transport.close(), 60_000).unref();
      return this.use(request, false);
    }
  }

  async close(): Promise<void> {
    this.#link = undefined;
    await Promise.all([...this.#transports].map((transport) => transport.close()));
  }

  #connect(): Promise<Link> {
    const forget = (): void => {
      if (this.#link === link) this.#link = undefined;
    };
    // Some stdio servers exit or fall silent when probed for the 2026 revision, so they get the handshake first.
    const link = this.#open('url' in this.address, forget);
    link.catch(forget);
    this.#link = link;
    return link;
  }

  async #open(probe: boolean, onLost: () => void): Promise<Link> {
    const { address } = this;
    const transport =
      'url' in address ? new HttpTransport(address, this.#hooks) : new ProcessTransport(address, this.#hooks);
    const client = new Client(
      { name: 'countersign', version: '1' },
      { versionNegotiation: { mode: probe ? 'auto' : 'legacy' } },
    );
    this.#transports.add(transport);
    try {
      await client.connect(transport);
      client.onclose = () => {
        this.#transports.delete(transport);
        onLost();
      };
      await this.#hooks.onConnect?.(client);
      return { client, transport };
    } catch (error) {
      const fault = this.#fault(error, transport, false);
      await transport.close();
      this.#transports.delete(transport);
      if (!probe && error instanceof ProtocolError) return this.#open(true, onLost);
      throw fault;
    }
  }

  #fault(error: unknown, transport: Link['transport'], connected: boolean): McpFault {
    const { address } = this;
    const server = `The MCP server ${'url' in address ? `at ${new URL(address.url).origin}` : `(${address.command.split(/\s/)[0]})`}`;
    if (transport instanceof ProcessTransport && transport.ending) {
      const stderr = this.mask(transport.stderrTail).trim().slice(-SHOWN_LENGTH);
      return new McpFault(`${server} ${transport.ending}${stderr ? `: ${stderr}` : '.'}`, connected);
    }
    const causes = causesOf(error);
    const root = causes.at(-1);
    if (root?.syscall?.startsWith('spawn')) {
      const advice = 'Check the command and its directory, and give its arguments separately.';
      return new McpFault(`${server} could not be started (${root.code}). ${advice}`, false, root.code !== 'EAGAIN');
    }
    const status = error instanceof SdkHttpError ? error.status : undefined;
    if (status === 401 || status === 403) {
      return new McpFault(`${server} refused the credentials (HTTP ${status}).`, false, true);
    }
    const unsent = TURNED_AWAY.includes(status ?? 0) || causes.some(({ code }) => code === 'ECONNREFUSED');
    const detail = shorten(this.mask(root?.message || root?.code || String(error)), SHOWN_LENGTH);
    return new McpFault(`${server} failed${status ? ` with HTTP ${status}` : ''}: ${detail}`, connected && !unsent);
  }
}
