import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { reveal, VERDICTS } from '../../../../workflows/core/record/wording.js';
import { canonical, type Json } from '../../../../workflows/core/values/json.js';
import { moneyAt } from '../../../../workflows/core/values/money.js';
import { Banner } from '../parts.js';
import { Reply } from '../request/reply.js';
import type { Answering } from '../request/use-answering.js';
import { Changes } from '../values/changes.js';
import { errorsOf } from './form-errors.js';
import { FieldInput } from './form-fields.js';
import { readForm } from './form-reading.js';
import type { Edit } from './use-edit.js';

interface EditProps {
  edit: Edit;
  schema: Json | undefined;
}

/** What the form would change, as it will be stored. A slip of a decimal point shows here before it is sent. */
function TypedChanges({ edit: { typed }, schema }: EditProps): VNode | null {
  if (typed?.base === undefined) return null;
  const { draft, errors } = readForm(typed.form, schema);
  if (errors.length > 0 || canonical(draft) === canonical(typed.base)) return null;
  return <Changes before={typed.base} after={draft} schema={schema} />;
}

/** Stands under a draft that cannot take the edit just now. */
export function UnsavedEdit({ edit, schema }: EditProps): VNode | null {
  // A run that is over has no schema.
  if (!schema || (edit.state !== 'queued' && edit.state !== 'set aside')) return null;
  const title = edit.state === 'queued' ? 'Your edit waits for its verdict' : 'Your unsaved edit is kept';
  return (
    <div class="unsaved">
      <Banner tone="info" title={title}>
        <TypedChanges edit={edit} schema={schema} />
        {edit.state === 'set aside' && <p>It comes back when this run has a request that you can edit.</p>}
      </Banner>
    </div>
  );
}

export function EditForm({ edit, schema, answering }: EditProps & { answering: Answering }): VNode | null {
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const first = (wanted: string): HTMLElement | null | undefined => element.current?.querySelector(wanted);
    const marked = first('[aria-invalid=true], .error[tabindex]') ?? first('.refusal');
    (marked ?? first('input, select, textarea'))?.focus();
  }, [edit.refusals]);
  if (!edit.typed) return null;
  const { form, carried } = edit.typed;
  const { draft } = readForm(form, schema);
  const errors = errorsOf(form);
  const { reply, busy } = answering;
  const isInvalid = reply && 'reason' in reply && reply.reason === 'invalid_edit';

  function submit(event: Event): void {
    event.preventDefault();
    void edit.save();
  }

  return (
    <form class="edit" ref={element} onSubmit={submit}>
      {carried && (
        <Banner tone="warn" title="The draft changed while you were editing">
          <p>What you typed is laid over the new draft. Check it before you save.</p>
        </Banner>
      )}
      {/* The verdict is on what was sent, so that must not change under it. */}
      <div inert={busy}>
        <FieldInput
          field={form}
          label="Draft"
          path={[]}
          moneyOf={(path) => moneyAt(schema, draft, path)}
          onChange={edit.change}
        />
      </div>
      <TypedChanges edit={edit} schema={schema} />
      <p class="meta">Your edit is checked again and needs a new approval. Votes so far no longer count.</p>
      <div class="buttons">
        <button type="submit" class="primary" aria-disabled={busy}>
          Save and check again
        </button>
        <button type="button" aria-disabled={busy} onClick={() => busy || edit.discard()}>
          Cancel
        </button>
      </div>
      <div role="alert">
        {errors.length > 0 && (
          <div class="refusal" tabIndex={-1}>
            <Banner tone="bad" title={isInvalid ? VERDICTS.refused : 'Your edit is not saved'}>
              {errors.map((error) => (
                <p key={error}>{reveal(error)}</p>
              ))}
            </Banner>
          </div>
        )}
        {!isInvalid && <Reply reply={reply} />}
      </div>
    </form>
  );
}
