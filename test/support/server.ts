import { randomBytes } from 'node:crypto';
import { Connection, type ConnectionLike } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { inject, vi } from 'vitest';

declare module 'vitest' {
  interface ProvidedContext {
    temporalAddress?: string;
  }
}

/** The server that all tests share. */
export function temporalAddress(): string {
  const address = process.env.COUNTERSIGN_TEST_ADDRESS ?? inject('temporalAddress');
  if (!address) throw new Error('Tests under test/unit have no server. Move this one to another folder.');
  return address;
}

/** A job name that no other test uses, which keeps its queue, runs and memory apart. */
export const uniqueName = (prefix: string): string => `${prefix}_${randomBytes(4).toString('hex')}`;

/** A namespace as an administrator first makes it: a day of retention, and no search attributes. */
export async function newNamespace({ workflowService }: ConnectionLike): Promise<string> {
  const namespace = uniqueName('space');
  await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: msToTs('1 day') });
  await vi.waitFor(() => workflowService.countWorkflowExecutions({ namespace }), { timeout: 30_000 });
  return namespace;
}

/** For a test with a codec, whose runs would make other tests' lists fail, or one that needs keepers of its own. */
export async function placeApart(): Promise<{ address: string; namespace: string }> {
  const address = temporalAddress();
  const connection = await Connection.connect({ address });
  return { address, namespace: await newNamespace(connection).finally(() => connection.close()) };
}
