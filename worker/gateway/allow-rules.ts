import type { Tool } from '@modelcontextprotocol/server';

export interface AllowRules {
  /** Names of tools that need no approval. `*` stands for any characters. */
  allow?: string[];
  /** Believes the upstream where it says that a tool is read-only. */
  trustReadOnly?: boolean;
}

/** Leftmost matches suffice for `*`, and take no backtracking on a name that the agent chose. */
export function matches(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const start = name.indexOf(part, position);
    if (start < 0) return false;
    position = start + part.length;
  }
  return name.slice(position).endsWith(last);
}

/** Takes the tool as the upstream lists it: a name that it does not list might be read as another tool's. */
export function isAllowed({ name, annotations }: Tool, { allow = [], trustReadOnly }: AllowRules): boolean {
  return (
    allow.some((pattern) => matches(pattern, name)) || (trustReadOnly === true && annotations?.readOnlyHint === true)
  );
}

/** For a tool that is allowed anyway, the upstream's word decides only whether an earlier reply still stands. */
export const mayChangeThings = ({ annotations }: Tool): boolean => annotations?.readOnlyHint !== true;
