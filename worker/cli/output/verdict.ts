import type { Verdict } from '../../../workflows/core/protocol/record.js';
import { TONES } from '../../../workflows/core/record/wording.js';
import { plain, toned } from './terminal.js';

/** The messages of the other verdicts begin by saying what they are. */
const PREFIXES: Partial<Record<Verdict['status'], string>> = { refused: 'Refused: ', already_decided: 'Not counted: ' };

export function verdictLines(verdict: Verdict): string[] {
  const prefix = PREFIXES[verdict.status] ?? '';
  const fields = verdict.status === 'refused' ? (verdict.fields ?? []) : [];
  return [
    toned(TONES[verdict.status], prefix + (fields.length > 0 ? 'The edit was not accepted.' : plain(verdict.message))),
    ...fields.map(({ path, message }) => `  ${plain(path || 'the draft')}: ${plain(message)}`),
  ];
}
