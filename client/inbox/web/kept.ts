import { useState } from 'preact/hooks';
import type { RunView } from '../api-types.js';

type Kept<Value> = [value: Value | undefined, keep: (value: Value | undefined) => void];

export const readKept = <Value>(name: string): Value | undefined =>
  JSON.parse(sessionStorage.getItem(`countersign.${name}`) ?? 'null') ?? undefined;

export function writeKept(name: string, value: unknown): void {
  // First, so that a value too large to store does not leave an older one in its place.
  sessionStorage.removeItem(`countersign.${name}`);
  if (value !== undefined) sessionStorage.setItem(`countersign.${name}`, JSON.stringify(value));
}

/** State that outlives the page, as through a new sign-in, for as long as the tab is open. */
export function useKept<Value>(name: string): Kept<Value> {
  const [value, setValue] = useState(() => readKept<Value>(name));
  function keep(next: Value | undefined): void {
    setValue(next);
    writeKept(name, next);
  }
  return [value, keep];
}

/** What a person has typed about a run. It carries over to the run's later requests, and not to anyone else. */
export const useTyped = <Value>(what: string, { me, record }: RunView): Kept<Value> =>
  useKept(JSON.stringify([what, me.name, record.runId]));
