import {
  Connection,
  type ConnectionOptions,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
} from '@temporalio/client';
import { unreachable } from './faults.js';
import type { Settings } from './settings.js';

type Interceptor = NonNullable<ConnectionOptions['interceptors']>[number];
type Listener = Record<'onReceiveMessage' | 'onReceiveStatus', (received: unknown) => void>;

const CONNECT_TIMEOUT_MS = 3000;
const CLOSED = { code: 1, details: 'The connection has been closed.' };

/** The SDK retries a call from a timer. Once the connection is closed that throws, where nobody could catch it. */
const failingOnceClosed: Interceptor = (options, nextCall) => {
  try {
    return nextCall(options) as ReturnType<Interceptor>;
  } catch {
    const start = (metadata: unknown, listener: Listener): void => {
      listener.onReceiveMessage(null);
      listener.onReceiveStatus({ ...CLOSED, metadata });
    };
    return { start, sendMessage() {}, halfClose() {} } as unknown as ReturnType<Interceptor>;
  }
};

export function openConnection(options: Settings['connectionOptions']): Promise<Connection> {
  const interceptors = [makeGrpcRetryInterceptor(defaultGrpcRetryOptions()), failingOnceClosed];
  return Connection.connect({ ...options, connectTimeout: CONNECT_TIMEOUT_MS, interceptors }).catch(
    (cause: unknown) => {
      throw unreachable(options, cause);
    },
  );
}
