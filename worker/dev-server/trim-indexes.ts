import type sqlite from 'node-sqlite3-wasm';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';

const LIST_TABLE = 'executions_visibility';

/**
 * Temporal indexes every column of its list of workflows, used or not, and each write to the list pays for all sixty
 * while it holds the database's only connection. This leaves those that Countersign searches by, which saves up to
 * a fifth of the server's CPU time. A search by another column still works, by reading the list.
 *
 * @param attributeNames The search attribute that each column holds.
 */
export function trimIndexes(database: sqlite.Database, attributeNames: Record<string, string>): void {
  const ours = new Set<string>(Object.values(ATTRIBUTES).map(({ name }) => name));
  const attributeColumns = Object.keys(attributeNames).filter((column) => ours.has(attributeNames[column] as string));
  const searched = ['workflow_id', 'status', ...attributeColumns];
  // Each index begins with the namespace. The one for the list's own order names no column next, and stays.
  const indexes = database.all(
    `SELECT list.name, info.name AS column FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS info
     WHERE NOT list."unique" AND info.seqno = 1 AND info.name IS NOT NULL`,
    [LIST_TABLE],
  );
  const unused = indexes.filter(({ column }) => !searched.includes(column as string));
  database.exec(`BEGIN; ${unused.map(({ name }) => `DROP INDEX "${name}";`).join(' ')} COMMIT`);
}
