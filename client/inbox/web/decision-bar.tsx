import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Decision, ProcedureAction, Refusal, RequestRecord } from '../../../workflows/core/protocol/record.js';
import { effectsOf } from '../../../workflows/core/record/procedure-wording.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { Reply } from './reply.js';
import type { Answering } from './use-answering.js';

interface Offer {
  label: string;
  look?: 'primary' | 'danger';
  /** Set where the answer is sent from a dialog, with a note. */
  ask?: { prompt: string; effect: string; required?: boolean };
}

type Offers = Partial<Record<Decision, Offer>>;

/** In the order of the buttons. */
const OFFERS: Offers = {
  approve: { label: 'Approve', look: 'primary' },
  done: {
    label: 'It happened',
    ask: { prompt: 'How do you know?', effect: 'The run is recorded as done. The action does not run again.' },
  },
  release: {
    label: 'Release locks',
    ask: {
      prompt: 'Why is it safe for other runs to go on?',
      effect: 'Other runs may then act, although this action may still be under way. Its outcome stays unknown.',
    },
  },
  not_done: {
    label: 'It did not happen',
    ask: {
      prompt: 'How do you know?',
      effect: 'The run can then be started again. Make sure that nothing is still on its way.',
    },
  },
  reject: { label: 'Reject', look: 'danger', ask: { prompt: 'Reason', effect: 'The run ends, and nothing is done.' } },
  edit: { label: 'Edit' },
  send_back: {
    label: 'Send back',
    ask: { prompt: 'What should the agents change?', effect: 'The agents write a new draft.', required: true },
  },
  retry: { label: 'Try again' },
  override: {
    label: 'Override',
    ask: { prompt: 'Why is the draft right anyway?', effect: 'The failed checks are set aside.', required: true },
  },
  comment: { label: 'Comment', ask: { prompt: 'Comment', effect: 'This decides nothing.', required: true } },
};

/** Among several actions, an answer is about one of them, and says what becomes of the others. */
function offersOf(request: RequestRecord, actions?: ProcedureAction[]): Offers {
  const effects: Partial<Record<Decision, string>> = {
    done: 'It is not called again, and the rest goes on.',
    not_done: 'You then choose how to go on. Make sure that nothing is still on its way.',
    ...effectsOf(request, actions),
  };
  const asking = (decision: Decision, label: string, prompt: string, look?: Offer['look']): Offers => ({
    [decision]: { label, look, ask: { prompt, effect: effects[decision], required: decision === 'skip' } },
  });
  if (request.kind === 'stopped') {
    return {
      ...asking('retry', 'Try again', 'Note', 'primary'),
      ...asking('skip', request.action?.undo ? 'Skip this undo' : 'Skip this action', 'Why is it left out?'),
      ...asking('undo', 'Undo what was done', 'Reason'),
      ...asking('reject', 'Stop here', 'Reason', 'danger'),
      ...asking('release', 'Release locks', 'Why is it safe for other runs to go on?'),
      comment: OFFERS.comment,
    };
  }
  if (!actions) return OFFERS;
  return {
    ...OFFERS,
    ...asking('done', 'It happened', 'How do you know?'),
    ...asking('not_done', 'It did not happen', 'How do you know?'),
  };
}

const STANDINGS: Partial<Record<Refusal, string>> = {
  own_request: 'You asked for this, so someone else has to approve it.',
  repeated: 'You have voted. It needs someone else too.',
  own_edit: 'You edited this draft, so someone else has to approve it.',
  not_an_approver: 'You can read this request, but you are not one of its approvers.',
};

const standingOf = ({ stage }: RequestRecord, cannotVote: Refusal): string | undefined =>
  stage && cannotVote === 'repeated'
    ? 'You have approved, and one person counts in one stage only. It needs someone else too.'
    : STANDINGS[cannotVote];

function NoteDialog(props: { decision: Decision; offer: Offer; answering: Answering; onClose(): void }): VNode {
  const { decision, offer, answering, onClose } = props;
  const { label, look, ask } = offer;
  const dialog = useRef<HTMLDialogElement>(null);
  const [note, setNote] = useState('');
  const [tried, setTried] = useState(false);
  useEffect(() => dialog.current?.showModal(), []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const verdict = await answering.send({ answer: decision, note: note.trim() || undefined });
    // The dialog stays where the note would otherwise be lost.
    if (verdict && verdict.status !== 'refused') dialog.current?.close();
    else setTried(true);
  }

  return (
    <dialog ref={dialog} class="card" aria-labelledby="dialog-title" onClose={onClose}>
      <form onSubmit={submit}>
        <h2 id="dialog-title">{label}</h2>
        <p class="meta">{ask?.effect}</p>
        <label for="note">
          {ask?.prompt} {!ask?.required && <span class="meta">(optional)</span>}
        </label>
        <textarea
          id="note"
          rows={4}
          required={ask?.required}
          maxLength={BOUNDS.textLength}
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
        <div role="alert">{tried && <Reply reply={answering.reply} />}</div>
        <div class="buttons">
          <button type="submit" class={look ?? 'primary'} aria-disabled={answering.busy}>
            {label}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** Only a hint at what is worth trying: the run judges every answer. */
function offeredTo({ allowed, status }: RequestRecord, offers: Offers, cannotVote?: Refusal): [Decision, Offer][] {
  if (status !== 'open' || cannotVote === 'not_an_approver') return [];
  return (Object.entries(offers) as [Decision, Offer][]).filter(([decision]) => {
    if (!allowed.includes(decision)) return false;
    if (cannotVote === 'own_request') return decision === 'reject' || decision === 'comment';
    return !cannotVote || (decision !== 'approve' && decision !== 'override');
  });
}

interface DecisionBarProps {
  request: RequestRecord;
  actions?: ProcedureAction[];
  cannotVote?: Refusal;
  answering: Answering;
  onEdit(): void;
  /** What came of the answers and of the request. It stays on the screen with the buttons. */
  news: ComponentChildren;
}

export function DecisionBar({ request, actions, cannotVote, answering, onEdit, news }: DecisionBarProps): VNode {
  const [asking, setAsking] = useState<Decision>();
  const offers = offersOf(request, actions);
  const offered = offeredTo(request, offers, cannotVote);
  const offer = asking && offers[asking];
  const standing = request.status === 'open' && !answering.reply && cannotVote && standingOf(request, cannotVote);

  function choose(decision: Decision): void {
    if (decision === 'edit') onEdit();
    else if (offers[decision]?.ask) setAsking(decision);
    else void answering.send({ answer: decision });
  }

  return (
    <section class={offered.length > 0 || standing || news ? 'decision' : undefined} aria-label="Your answer">
      <div role="status">{answering.busy ? <p class="meta">Sending…</p> : news}</div>
      {standing && <p class="meta">{standing}</p>}
      <div class="buttons">
        {offered.map(([decision, { label, look }]) => (
          <button
            key={decision}
            type="button"
            class={look}
            aria-disabled={answering.busy}
            onClick={() => choose(decision)}
          >
            {label}
          </button>
        ))}
        {request.status !== 'open' && answering.reply && (
          <a class="button" href="/">
            Back to what is waiting
          </a>
        )}
      </div>
      {asking && offer && (
        <NoteDialog decision={asking} offer={offer} answering={answering} onClose={() => setAsking(undefined)} />
      )}
    </section>
  );
}
