import type { VNode } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import type { FieldError } from '../../../workflows/core/protocol/record.js';
import { reveal } from '../../../workflows/core/record/wording.js';
import type { Json } from '../../../workflows/core/values/json.js';
import { type Entry, type Field, fieldOf, readForm } from './form-model.js';
import { Reply } from './reply.js';
import type { Answering } from './use-answering.js';
import { labelOf } from './words.js';

interface FieldProps<Shown extends Field = Field> {
  field: Shown;
  label: string;
  path: string[];
  errors: FieldError[];
  onChange(field: Field): void;
}

const LONG_TEXT = 60;

const optionText = (option: Json): string =>
  typeof option === 'boolean'
    ? option
      ? 'Yes'
      : 'No'
    : reveal(typeof option === 'string' ? option : JSON.stringify(option));

function EntryInput({ field, label, path, errors, onChange }: FieldProps<Entry>): VNode {
  const id = useId();
  // Decided once, so that the control does not change while someone types in it.
  const [roomy] = useState(field.kind === 'json' || field.text.length > LONG_TEXT || field.text.includes('\n'));
  const error = errors.find((one) => one.path === path.join('.'))?.message;
  const control = {
    id,
    value: field.text,
    'aria-invalid': error !== undefined,
    'aria-describedby': `${id}-help`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange({ ...field, text: currentTarget.value, untouched: undefined }),
  };
  return (
    <div class="entry">
      <label for={id}>{label}</label>
      {field.kind === 'choice' ? (
        <select {...control}>
          {(field.blank !== 'keep' || field.text === '') && <option value="">Not set</option>}
          {field.options.map((option) => (
            <option key={JSON.stringify(option)} value={JSON.stringify(option)}>
              {optionText(option)}
            </option>
          ))}
        </select>
      ) : roomy ? (
        <textarea {...control} rows={4} class={field.kind} />
      ) : (
        <input {...control} type="text" autoComplete="off" inputMode={field.kind === 'number' ? 'decimal' : 'text'} />
      )}
      <p id={`${id}-help`} class={error ? 'error' : 'meta'}>
        {reveal(error ?? field.hint ?? (field.kind === 'json' ? 'Written as JSON.' : ''))}
      </p>
    </div>
  );
}

function FieldInput({ field, ...props }: FieldProps): VNode {
  const { label, path, errors, onChange } = props;
  if (field.kind !== 'group' && field.kind !== 'list') return <EntryInput field={field} {...props} />;
  const part = (key: string, name: string, shown: Field, change: (field: Field) => void): VNode => (
    <FieldInput key={key} field={shown} label={name} path={[...path, key]} errors={errors} onChange={change} />
  );
  if (field.kind === 'group') {
    const parts = field.fields.map(([key, shown], index) =>
      part(key, labelOf(key), shown, (next) => onChange({ ...field, fields: field.fields.with(index, [key, next]) })),
    );
    return (
      <fieldset>
        <legend>{label}</legend>
        {parts}
      </fieldset>
    );
  }
  const setItems = (items: Field[]): void => onChange({ ...field, items });
  return (
    <fieldset>
      <legend>{label}</legend>
      {field.items.map((item, index) => (
        <div class="item" key={`${index} of ${field.items.length}`}>
          {part(String(index), `Item ${index + 1}`, item, (next) => setItems(field.items.with(index, next)))}
          <button type="button" class="link" onClick={() => setItems(field.items.toSpliced(index, 1))}>
            Remove item {index + 1}
          </button>
        </div>
      ))}
      <button
        type="button"
        onClick={() => setItems([...field.items, fieldOf(field.itemSchema, undefined, { depth: 1 })])}
      >
        Add an item
      </button>
    </fieldset>
  );
}

interface EditFormProps {
  draft: Json | undefined;
  schema: Json | undefined;
  answering: Answering;
  onClose(): void;
}

export function EditForm({ draft, schema, answering, onClose }: EditFormProps): VNode {
  const [form, setForm] = useState(() => fieldOf(schema, draft));
  const [errors, setErrors] = useState<FieldError[]>([]);
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const wanted = errors.length > 0 ? '[aria-invalid=true]' : 'input, select, textarea';
    element.current?.querySelector<HTMLElement>(wanted)?.focus();
  }, [errors]);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const read = readForm(form);
    if (read.errors.length > 0) return setErrors(read.errors);
    const verdict = await answering.send({ answer: 'edit', draft: read.draft });
    if (verdict?.status === 'refused') setErrors(verdict.fields ?? []);
    else if (verdict) onClose();
  }

  function cancel(): void {
    answering.dismiss();
    onClose();
  }

  return (
    <form class="edit" ref={element} onSubmit={submit}>
      <FieldInput field={form} label="Draft" path={[]} errors={errors} onChange={setForm} />
      <p class="meta">Your edit is checked again and needs a new approval. Votes so far no longer count.</p>
      <div role="alert">
        <Reply reply={answering.reply} />
      </div>
      <div class="buttons">
        <button type="submit" class="primary" aria-disabled={answering.busy}>
          Save and check again
        </button>
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
