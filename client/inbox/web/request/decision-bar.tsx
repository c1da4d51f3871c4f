import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RequestRecord, Verdict } from '../../../../workflows/core/protocol/record.js';
import { reveal } from '../../../../workflows/core/record/wording.js';
import type { RunView } from '../../api-types.js';
import type { Edit } from '../edit/use-edit.js';
import { NoteDialog, type Said } from './note-dialog.js';
import { type Choice, type Offer, offeredTo, whyNotOffered } from './offers.js';
import type { Answering } from './use-answering.js';
import { useKeys } from './use-keys.js';
import { useNotes } from './use-notes.js';
import type { Onward } from './use-onward.js';

const KEYS: Partial<Record<Choice, string>> = { approve: 'a', reject: 'r', edit: 'e' };

const ACCEPTS: Choice[] = ['approve', 'override'];

interface DecisionBarProps {
  view: RunView;
  request: RequestRecord;
  answering: Answering;
  edit: Edit;
  onward: Onward;
  /** What came of the answers and of the request. It stays on the screen with the buttons. */
  news: ComponentChildren;
}

export function DecisionBar({ view, request, answering, edit, onward, news }: DecisionBarProps): VNode {
  const [asking, setAsking] = useState<[Choice, Offer]>();
  const notes = useNotes(view);
  const offered = offeredTo(view, request);
  const isEditQueued = edit.state === 'queued';
  const remarks = [
    ...whyNotOffered(view, request),
    ...(isEditQueued && offered.length > 0 ? ['You can approve once your edit has its verdict.'] : []),
    ...offered.flatMap(([choice, { label }]) => (notes.of(choice).trim() ? `Your note for “${label}” is kept.` : [])),
  ];

  /** An answer that no dialog confirms waits until the page is still. */
  const isOff = ([choice, { ask, spent }]: [Choice, Offer], still: boolean): boolean =>
    answering.busy || spent || (isEditQueued && ACCEPTS.includes(choice)) || (!still && !ask && choice !== 'edit');

  async function send(choice: Choice, said: Said = {}): Promise<Verdict | undefined> {
    const verdict = await (choice === 'withdraw' ? answering.withdraw() : answering.send({ answer: choice, ...said }));
    if (verdict) notes.settle(choice, verdict);
    if (verdict?.status === 'counted') onward.answered(choice);
    return verdict;
  }

  function choose(one: [Choice, Offer] | undefined, still: boolean): void {
    if (!one || isOff(one, still)) return;
    const [choice, { ask }] = one;
    if (choice === 'edit') edit.open();
    else if (ask) setAsking(one);
    else void send(choice);
  }

  const still = useKeys((key, isStill) => {
    const path = key === 'j' ? onward.next : key === 'k' && onward.previous;
    const offer = offered.find(([choice]) => KEYS[choice] === key);
    if (path && !answering.busy) location.assign(path);
    else choose(offer, isStill);
  }, asking !== undefined);

  return (
    <section class={offered.length > 0 || remarks.length > 0 || news ? 'decision' : undefined} aria-label="Your answer">
      <div role="status">{answering.busy ? <p class="meta">Sending…</p> : news}</div>
      {remarks.length > 0 && <p class="meta">{reveal(remarks.join(' '))}</p>}
      <div class="buttons">
        {offered.map((one) => (
          <button
            key={one[0]}
            type="button"
            class={one[1].look}
            aria-disabled={isOff(one, still)}
            aria-keyshortcuts={KEYS[one[0]]}
            onClick={() => choose(one, still)}
          >
            {one[1].label}
          </button>
        ))}
        {request.status !== 'open' && answering.reply && (
          <a class="button" href={onward.afterAnswer}>
            {onward.afterAnswer === onward.back ? 'Back to what is waiting' : 'Go on to the next'}
          </a>
        )}
      </div>
      {asking && (
        <NoteDialog
          choice={asking[0]}
          offer={asking[1]}
          request={request}
          answering={answering}
          note={notes.of(asking[0])}
          onNote={(note) => notes.write(asking[0], note)}
          onSend={(said) => send(asking[0], said)}
          onClose={() => setAsking(undefined)}
        />
      )}
    </section>
  );
}
