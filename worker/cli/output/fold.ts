import wrapAnsi from 'wrap-ansi';

const HANGING = '    ';

/** Lines that go to a file or a pipe stay whole. */
export const terminalWidth = (): number => (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;

/** Breaks a line to fit, and indents the rest so that it cannot be taken for a line of its own. */
export function fold(line: string, width = terminalWidth()): string[] {
  if (width === Number.POSITIVE_INFINITY) return [line];
  const indent = /^ {0,8}/.exec(line)?.[0] ?? '';
  const room = Math.max(width - indent.length - HANGING.length, 1);
  const rows = wrapAnsi(line, room, { hard: true }).split('\n');
  return rows.map((row, index) => indent + (index > 0 ? HANGING : '') + row);
}
