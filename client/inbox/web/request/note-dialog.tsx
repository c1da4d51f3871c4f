import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RequestRecord, Verdict } from '../../../../workflows/core/protocol/record.js';
import { count, HIDDEN } from '../../../../workflows/core/record/wording.js';
import { BOUNDS } from '../../../../workflows/core/values/bounds.js';
import type { AnswerBody } from '../../api-types.js';
import { Banner } from '../parts.js';
import { labelOf } from '../words.js';
import type { Choice, Offer } from './offers.js';
import { Reply } from './reply.js';
import type { Answering } from './use-answering.js';

type Terms = Pick<AnswerBody, 'rounds' | 'dropEdits'>;
export type Said = Terms & Pick<AnswerBody, 'note'>;

function SendBackTerms(props: { request: RequestRecord; terms: Terms; onChange(terms: Terms): void }): VNode {
  const { request, terms, onChange } = props;
  const { edited, revisionsLeft = 1 } = request;
  const choices = Array.from({ length: Math.min(revisionsLeft, BOUNDS.rounds) }, (_, index) => index + 1);
  const names = edited?.map((path) => path.map(labelOf).join(' › ') || 'the whole draft').join(', ');
  return (
    <>
      {edited && (
        <Banner tone="warn" title={`Edited by hand: ${names}`}>
          <p>
            {terms.dropEdits
              ? 'The agents write these anew, so put in your note whatever should stay.'
              : 'The agents cannot change what was edited, whatever your note says.'}
          </p>
          <label class="tick">
            <input
              type="checkbox"
              checked={terms.dropEdits ?? false}
              onChange={({ currentTarget }) => onChange({ ...terms, dropEdits: currentTarget.checked })}
            />
            Drop the edits, and let the agents decide
          </label>
        </Banner>
      )}
      <label for="rounds">
        Rounds to grant <span class="meta">({count(revisionsLeft, 'revision')} left)</span>
      </label>
      <select
        id="rounds"
        value={terms.rounds ?? 1}
        onInput={({ currentTarget }) => onChange({ ...terms, rounds: Number(currentTarget.value) })}
      >
        {choices.map((rounds) => (
          <option key={rounds}>{rounds}</option>
        ))}
      </select>
    </>
  );
}

interface NoteDialogProps {
  choice: Choice;
  offer: Offer;
  request: RequestRecord;
  answering: Answering;
  note: string;
  onNote(note: string): void;
  onSend(said: Said): Promise<Verdict | undefined>;
  onClose(): void;
}

export function NoteDialog({ choice, offer, request, answering, note, ...on }: NoteDialogProps): VNode {
  const { label, look, ask } = offer;
  const dialog = useRef<HTMLDialogElement>(null);
  const isFreshKey = useRef(false);
  const [terms, setTerms] = useState<Terms>({});
  const [tried, setTried] = useState<'blank' | 'sent'>();
  const isBlank = note.replace(HIDDEN, '').trim() === '';
  const isMissing = tried === 'blank' && isBlank;
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (ask?.required && isBlank) return setTried('blank');
    const verdict = await on.onSend({ ...terms, note: isBlank ? undefined : note.trim() });
    if (verdict && verdict.status !== 'refused') dialog.current?.close();
    else setTried('sent');
  }

  function onKeyDown(event: KeyboardEvent): void {
    // The key that opened the dialog may still be down.
    isFreshKey.current ||= !event.repeat;
    if (!isFreshKey.current) event.preventDefault();
    const isEnter = event.key === 'Enter' && !event.repeat && event.target instanceof HTMLTextAreaElement;
    if (isEnter && (note === '' || event.ctrlKey || event.metaKey)) void submit(event);
  }

  return (
    <dialog ref={dialog} class="card" aria-labelledby="dialog-title" onClose={on.onClose} onKeyDown={onKeyDown}>
      <form onSubmit={submit}>
        <h2 id="dialog-title">{label}</h2>
        <p class="meta">{ask?.effect}</p>
        {ask?.prompt && (
          <div class="entry">
            <label for="note">
              {ask.prompt} {!ask.required && <span class="meta">(optional)</span>}
            </label>
            <textarea
              id="note"
              rows={4}
              aria-required={ask.required}
              aria-invalid={isMissing}
              maxLength={BOUNDS.textLength}
              value={note}
              onInput={(event) => on.onNote(event.currentTarget.value)}
            />
          </div>
        )}
        {choice === 'send_back' && <SendBackTerms request={request} terms={terms} onChange={setTerms} />}
        <div class="buttons">
          <button type="submit" class={look ?? 'primary'} aria-disabled={answering.busy}>
            {label}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
        </div>
        <div role="alert">
          {isMissing && <p class="error">Write a note first.</p>}
          {tried === 'sent' && <Reply reply={answering.reply} />}
          {request.status !== 'open' && !tried && !answering.busy && !isBlank && (
            <Banner tone="warn" title="This request has closed meanwhile">
              <p>Your note is kept for the run's next one.</p>
            </Banner>
          )}
        </div>
      </form>
    </dialog>
  );
}
