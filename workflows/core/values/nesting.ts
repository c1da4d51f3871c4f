/** Counts level by level, since recursion would overflow on the very input that this is to refuse. */
export function isNestedWithin(levels: number, value: unknown): boolean {
  const isContainer = (part: unknown): part is object => typeof part === 'object' && part !== null;
  let level = [value].filter(isContainer);
  for (let depth = 0; level.length > 0; depth++) {
    if (depth >= levels) return false;
    level = level.flatMap((part) => Object.values(part).filter(isContainer));
  }
  return true;
}
