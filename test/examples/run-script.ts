import { execFile } from 'node:child_process';

/** Runs one of the package's scripts as a user would. Without `input`, standard input stays open and silent. */
export function runScript(script, args = [], input = undefined) {
  return new Promise((resolve) => {
    const child = execFile('npm', ['run', '--silent', script, '--', ...args], (error, stdout, stderr) => {
      const lines = stdout.trimEnd().split('\n');
      resolve({ code: error?.code ?? 0, stdout, stderr, lines, result: () => JSON.parse(lines.at(-1)) });
    });
    if (input !== undefined) child.stdin.end(input);
  });
}
