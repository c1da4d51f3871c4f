import { randomBytes } from 'node:crypto';
import { inject } from 'vitest';

declare module 'vitest' {
  interface ProvidedContext {
    temporalAddress?: string;
  }
}

/** The server that all tests share. */
export function temporalAddress(): string {
  const address = inject('temporalAddress');
  if (!address) throw new Error('Tests under test/unit have no server. Move this one to another folder.');
  return address;
}

/** A job name that no other test uses, which keeps its queue, runs and memory apart. */
export const uniqueName = (prefix: string): string => `${prefix}_${randomBytes(4).toString('hex')}`;
