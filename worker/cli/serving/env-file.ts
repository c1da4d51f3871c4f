import { readFileSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import { badOption } from '../fault.js';

export const ENV_FILE = '.env';

function textOf(file: string): string {
  try {
    const bytes = readFileSync(file);
    // Windows PowerShell writes UTF-16, and marks it so.
    return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw badOption(`Cannot read ${file}: ${(cause as Error).message}`, { cause });
  }
}

/** Sets the variables of the working directory's `.env` that are not set already, and says whether there was one. */
export function loadEnvFile(): boolean {
  const found = statSync(ENV_FILE, { throwIfNoEntry: false });
  // A folder of this name is a Python environment.
  if (!found || found.isDirectory()) return false;
  for (const [name, value] of Object.entries(parse(textOf(ENV_FILE)))) process.env[name] ??= value;
  return true;
}
