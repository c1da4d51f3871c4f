/** The server's SQLite file, at times when no server has it open. */

import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';

export const DATABASE_FILE = 'temporal.db';

/** SQLite takes an empty file for a new database. */
export const hasDatabase = (folder: string): boolean =>
  Boolean(statSync(join(folder, DATABASE_FILE), { throwIfNoEntry: false })?.size);

/** SQLite would apply a log to any database that it finds beside it. */
export function removeLog(folder: string): void {
  for (const suffix of ['-wal', '-shm']) rmSync(join(folder, DATABASE_FILE + suffix), { force: true });
}

/**
 * Moves the write-ahead log into the file, which then holds everything. The server never closes its database, however
 * it is stopped, so its latest commits are in the log alone.
 *
 * @param change A last change to make.
 */
export function closeDatabase(folder: string, change?: (database: sqlite.Database) => void): void {
  if (!hasDatabase(folder)) return;
  const file = join(folder, DATABASE_FILE);
  // This build of SQLite locks by making a folder, which a crash leaves behind. The directory's claim is the real lock.
  rmSync(`${file}.lock`, { recursive: true, force: true });
  const database = new sqlite.Database(file, { fileMustExist: true });
  try {
    // It can read a write-ahead log only while it has the file to itself.
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    change?.(database);
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  } finally {
    database.close();
  }
  removeLog(folder);
}
