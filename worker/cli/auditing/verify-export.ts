/** `audit --verify`: one line at a time, keeping only a digest for each approval. */

import { once } from 'node:events';
import { type Authority, type Verification, verifyRecord } from '../../../client/audit/verify.js';
import { readPublicKeys } from '../../../client/signing/keys.js';
import { verifierOf } from '../../../client/signing/signatures.js';
import type { Verifier } from '../../../workflows/core/approval/signed.js';
import { count } from '../../../workflows/core/record/wording.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { parseExactJson } from '../../../workflows/core/values/exact-json.js';
import { isObject } from '../../../workflows/core/values/json.js';
import { currentRecord } from '../../../workflows/format-1/stored.js';
import { EXIT } from '../exit-codes.js';
import { badOption } from '../fault.js';
import { LINE_CHARACTERS } from '../input/read-export.js';
import { type Line, linesOf, nameOf } from '../input/read-text.js';
import type { CommonOptions } from '../options.js';
import { paint, plain, plainJson, print } from '../output/terminal.js';

export interface VerifyOptions extends CommonOptions {
  key?: string[];
  allowUnsigned?: boolean;
  allowAutomatic?: boolean;
}

type Finding = Partial<Verification> & { line: number; runId?: string; faults: string[]; repeats?: number };

/** Where each ground for acting was first seen, and when that run acted. */
type FirstUses = Map<string, { line: number; at?: string }>;

const LIMIT = 'A line that was deleted from the export cannot be noticed, nor can a changed input, time or result.';

async function check(
  { line, text }: Line,
  verifier: Verifier,
  firstUses: FirstUses,
  options: VerifyOptions,
): Promise<Finding> {
  let runId: string | undefined;
  try {
    const record = parseExactJson(text);
    if (!isObject(record) || typeof record.runId !== 'string') throw new Error('It names no run.');
    runId = record.runId;
    if (record.unread) return { line, runId, faults: [`It was exported unread. ${record.unread}`] };
    const { authority, faults, factsDiffer, use } = await verifyRecord(
      currentRecord(record as never),
      verifier,
      options.namespace,
    );
    if (faults.length > 0) return { line, runId, faults };
    const first = use?.grounds.map((ground) => firstUses.get(ground)).find(Boolean);
    if (first && first.at !== use?.at) faults.push(`It acted at another time on the approval of line ${first.line}.`);
    if (!first) for (const ground of use?.grounds ?? []) firstUses.set(ground, { line, at: use?.at });
    if (authority === 'unsigned' && !options.allowUnsigned)
      faults.push('It acted on an unsigned answer. --allow-unsigned lets that pass.');
    if (authority === 'automatic' && !options.allowAutomatic)
      faults.push('It acted with nobody asked. --allow-automatic lets that pass.');
    // A run that was reopened is listed again, and joined exports may overlap.
    if (first) return { line, runId, faults, ...(first.at === use?.at && { repeats: first.line }) };
    return { line, runId, authority, faults, factsDiffer };
  } catch (error) {
    if (line === 1 && /^"?run"?,/.test(text)) {
      throw new CountersignError('invalid_input', 'CSV holds no signatures. Export again, without --format.');
    }
    return { line, runId, faults: [`It is not a whole record. ${(error as Error).message}`] };
  }
}

function describe({ line, runId, faults, factsDiffer, repeats }: Finding): string[] {
  const place = plain(runId === undefined ? `line ${line}` : `${runId} (line ${line})`);
  return [
    ...faults.map((fault) => `${paint('red', 'fail')}  ${place}: ${plain(fault)}`),
    ...(repeats ? [`${paint('yellow', 'note')}  ${place}: It repeats line ${repeats}, and is counted once.`] : []),
    ...(factsDiffer ? [`${paint('yellow', 'note')}  ${place}: Its facts are not those that its approvers saw.`] : []),
  ];
}

export async function verifyExport(file: string, options: VerifyOptions): Promise<void> {
  const keys = readPublicKeys('--key', options.key);
  if (keys.length === 0) throw badOption("--verify needs the inbox's public key: --key FILE");
  const verifier = verifierOf(keys);
  const totals: Record<Authority | 'runs' | 'failed', number> = {
    runs: 0,
    signed: 0,
    unsigned: 0,
    automatic: 0,
    no_action: 0,
    failed: 0,
  };
  const firstUses: FirstUses = new Map();
  for await (const line of linesOf(file, LINE_CHARACTERS)) {
    const finding = await check(line, verifier, firstUses, options);
    if (!finding.repeats) totals.runs++;
    if (finding.authority) totals[finding.authority]++;
    if (finding.faults.length > 0) totals.failed++;
    const lines = describe(finding);
    if (lines.length > 0) print(...(options.json ? [plainJson(finding)] : lines));
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }
  // An export that broke off before its first line must not pass.
  if (totals.runs === 0) throw new CountersignError('invalid_input', `Nothing was verified: ${nameOf(file)} is empty.`);
  const { runs, signed, unsigned, automatic, no_action: idle, failed } = totals;
  const summary = `${count(runs, 'run')}: ${signed} signed, ${unsigned} unsigned, ${automatic} automatic, ${idle} with no action. ${failed} failed.`;
  print(...(options.json ? [plainJson({ ...totals, note: LIMIT })] : [summary, LIMIT]));
  if (failed > 0) process.exitCode = EXIT.no;
}
