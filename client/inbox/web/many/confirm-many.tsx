import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { count } from '../../../../workflows/core/record/wording.js';
import { BOUNDS } from '../../../../workflows/core/values/bounds.js';
import type { DraftRow } from '../../api-types.js';
import { type Table, totalsIn } from './columns.js';
import type { Choice } from './use-verdicts.js';

/** A note is sent with each answer, and one call carries many. */
const NOTE_LENGTH = Math.min(BOUNDS.textLength, 1000);

interface Ticked {
  table: Table<DraftRow>;
  rows: DraftRow[];
}

export const Totals = ({ table, rows }: Ticked): VNode => (
  <dl class="many-totals">
    {table.columns
      .filter(({ isSummed }) => isSummed)
      .map((column) => (
        <div key={column.key}>
          <dt>{/\btotal\b/i.test(column.label) ? column.label : `Total ${column.label.toLowerCase()}`}</dt>
          <dd>{totalsIn(table, column, rows).join(' + ') || '0'}</dd>
        </div>
      ))}
  </dl>
);

interface ConfirmManyProps extends Ticked {
  answer: Choice;
  note: string;
  onNote(note: string): void;
  onConfirm(): void;
  onClose(): void;
}

/** Cancel has the focus, so that a key that is held or pressed twice answers nothing. */
export function ConfirmMany({ table, rows, answer, note, onNote, onConfirm, onClose }: ConfirmManyProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const what = `${answer === 'approve' ? 'Approve' : 'Reject'} ${count(rows.length, 'request')}`;
  function confirm(event: MouseEvent): void {
    // The second half of a double click on the button that opened this.
    if (event.detail > 1) return;
    onConfirm();
    dialog.current?.close();
  }
  return (
    <dialog ref={dialog} class="card many-confirm" aria-labelledby="many-title" onClose={onClose}>
      <h2 id="many-title">{what}?</h2>
      <Totals table={table} rows={rows} />
      <p class="meta">
        Each gets an answer of its own, to the draft that the table shows. One that has changed is left out.
      </p>
      <label for="many-note">
        {answer === 'approve' ? 'Note' : 'Reason'} <span class="meta">(optional)</span>
      </label>
      <textarea
        id="many-note"
        rows={2}
        maxLength={NOTE_LENGTH}
        value={note}
        onInput={(event) => onNote(event.currentTarget.value)}
      />
      <div class="buttons">
        <button type="button" class={answer === 'approve' ? 'primary' : 'danger'} onClick={confirm}>
          {what}
        </button>
        <button type="button" autofocus onClick={() => dialog.current?.close()}>
          Cancel
        </button>
      </div>
    </dialog>
  );
}
