/** A person's edit, from its first key to its verdict. Only that verdict, or their own Cancel, throws it away. */

import { useLayoutEffect, useState } from 'preact/hooks';
import type { FieldError, RequestRecord, RunRecord, Verdict } from '../../../../workflows/core/protocol/record.js';
import { checkInWords } from '../../../../workflows/core/record/field-names.js';
import { changesBetween } from '../../../../workflows/core/values/changes.js';
import { canonical, type Json } from '../../../../workflows/core/values/json.js';
import type { RunView } from '../../api-types.js';
import { useTyped } from '../kept.js';
import type { Answering } from '../request/use-answering.js';
import { withErrors } from './form-errors.js';
import { carryOver, type Field, fieldOf } from './form-model.js';
import { readForm } from './form-reading.js';

interface Typed {
  form: Field;
  /** The request whose draft the form was made from, and that draft. */
  requestId: string;
  base?: Json;
  /** It was begun on an older draft. */
  carried?: boolean;
  /** The id under which it waits for a worker. */
  queuedAs?: string;
}

export interface Edit {
  /** `set aside`: something is typed, but this request takes no edit. */
  state?: 'open' | 'queued' | 'set aside';
  typed?: Typed;
  /** Goes up whenever errors are marked. */
  refusals: number;
  open(): void;
  change(form: Field): void;
  save(): Promise<void>;
  discard(): void;
}

/** A check names no field. But a draft that passed, and fails with one field changed, fails by that field. */
function faultsOf(verdict: Verdict, { base, form }: Typed, { kind }: RequestRecord, schema?: Json): FieldError[] {
  const [only, ...others] = changesBetween(base, readForm(form, schema).draft);
  const path = (kind === 'confirmation' && others.length === 0 && only?.path.join('.')) || '';
  const errors = (verdict.status === 'refused' && verdict.fields) || [];
  return errors.map((error) => (error.path ? error : { path, message: checkInWords(error.message) }));
}

/** The same edit, of a later request's draft. Nothing where it has nothing left to change. */
function movedTo({ id }: RequestRecord, { draft, draftSchema: schema }: RunRecord, old: Typed): Typed | undefined {
  const read = readForm(old.form, schema);
  const isSpent = [old.base, draft].some((one) => canonical(one) === canonical(read.draft));
  if (isSpent && read.errors.length === 0) return undefined;
  const form = carryOver(fieldOf(schema, old.base), withErrors(old.form, []), fieldOf(schema, draft));
  return { form, requestId: id, base: draft, carried: canonical(old.base) !== canonical(draft) };
}

export function useEdit(view: RunView, request: RequestRecord, answering: Answering): Edit {
  const { record } = view;
  const { draft, draftSchema: schema, answers } = record;
  const [typed, keep] = useTyped<Typed>('edit', view);
  const [refusals, setRefusals] = useState(0);
  const takesEdit = request.status === 'open' && request.allowed.includes('edit');

  function mark(sent: Typed, errors: FieldError[]): void {
    keep({ ...sent, form: withErrors(sent.form, errors), queuedAs: undefined });
    setRefusals((count) => count + 1);
  }

  function settle(sent: Typed, verdict: Verdict): void {
    if (verdict.status === 'counted') keep(undefined);
    else if (verdict.status === 'queued') keep({ ...sent, queuedAs: verdict.answerId });
    else mark(sent, faultsOf(verdict, sent, request, schema));
  }

  const verdict = typed?.queuedAs ? answers.find(({ id }) => id === typed.queuedAs)?.verdict : undefined;
  useLayoutEffect(() => {
    if (typed && verdict) settle(typed, verdict);
    else if (typed && !typed.queuedAs && typed.requestId !== request.id && takesEdit)
      keep(movedTo(request, record, typed));
  }, [typed, verdict?.status]);

  return {
    typed,
    refusals,
    state: typed && (typed.queuedAs ? 'queued' : takesEdit && typed.requestId === request.id ? 'open' : 'set aside'),
    open() {
      answering.dismiss();
      keep(
        typed
          ? { ...typed, queuedAs: undefined }
          : { form: fieldOf(schema, draft), requestId: request.id, base: draft },
      );
    },
    change: (form) => typed && keep({ ...typed, form }),
    async save() {
      if (!typed) return;
      const read = readForm(typed.form, schema);
      answering.dismiss();
      if (read.errors.length > 0) return mark(typed, read.errors);
      const reply = await answering.send({ answer: 'edit', draft: read.draft });
      if (reply) settle(typed, reply);
    },
    discard() {
      answering.dismiss();
      keep(undefined);
    },
  };
}
