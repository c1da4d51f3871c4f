/** The controls of an edit form. */

import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { reveal } from '../../../../workflows/core/record/wording.js';
import type { Json } from '../../../../workflows/core/values/json.js';
import type { Money } from '../../../../workflows/core/values/money.js';
import { nameOfPart } from './form-errors.js';
import type { Entry, Field } from './form-model.js';

interface FieldProps<Shown extends Field = Field> {
  field: Shown;
  label: string;
  path: string[];
  moneyOf(path: string[]): Money | undefined;
  onChange(field: Field): void;
}

const LONG_TEXT = 60;

function optionText(option: Json): string {
  if (typeof option === 'boolean') return option ? 'Yes' : 'No';
  return reveal(typeof option === 'string' ? option : JSON.stringify(option));
}

function EntryInput({ field, label, path, moneyOf, onChange }: FieldProps<Field & Entry>): VNode {
  const id = useId();
  // Decided once, so that the control does not change while someone types in it.
  const [roomy] = useState(field.kind === 'json' || field.text.length > LONG_TEXT || field.text.includes('\n'));
  const money = field.kind === 'number' ? moneyOf(path) : undefined;
  const isScaled = money?.unit === 'minor' && money.decimals > 0;
  // The schema's own words, and even the field's name, may speak of cents.
  const hint = isScaled ? `Type it in ${money.currency}, such as ${(12.5).toFixed(money.decimals)}.` : field.hint;
  const control = {
    id,
    value: field.text,
    'aria-invalid': field.error !== undefined,
    'aria-describedby': `${id}-help`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange({ ...field, text: currentTarget.value, money, untouched: undefined, error: undefined }),
  };
  return (
    <div class="entry">
      <label for={id}>
        {label}
        {money && `, in ${money.currency}`}
      </label>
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
      <p id={`${id}-help`} class={field.error ? 'error' : 'meta'}>
        {reveal(field.error ?? hint ?? '')}
      </p>
    </div>
  );
}

export function FieldInput({ field, ...props }: FieldProps): VNode {
  const { label, path, moneyOf, onChange } = props;
  // The form itself lists what is wrong with the draft as a whole.
  const error = field.error && path.length > 0 && (
    <p class="error" tabIndex={-1}>
      {reveal(field.error)}
    </p>
  );
  const part = (key: string, shown: Field, change: (field: Field) => void): VNode => (
    <FieldInput
      key={key}
      field={shown}
      label={nameOfPart(field, key)}
      path={[...path, key]}
      moneyOf={moneyOf}
      onChange={change}
    />
  );
  if (field.kind === 'optional') {
    return (
      <div class="optional">
        {field.included && (
          <FieldInput {...props} field={field.field} onChange={(next) => onChange({ ...field, field: next })} />
        )}
        {error}
        <button
          type="button"
          class="link"
          onClick={() => onChange({ ...field, included: !field.included, error: undefined })}
        >
          {field.included ? 'Remove' : 'Add'} {label.toLowerCase()}
        </button>
      </div>
    );
  }
  if (field.kind === 'group') {
    return (
      <fieldset>
        <legend>{label}</legend>
        {error}
        {field.fields.map(([key, shown], index) =>
          part(key, shown, (next) => onChange({ ...field, fields: field.fields.with(index, [key, next]) })),
        )}
      </fieldset>
    );
  }
  if (field.kind !== 'list') return <EntryInput field={field} {...props} />;
  const setItems = (items: Field[]): void => onChange({ ...field, items, error: undefined });
  return (
    <fieldset>
      <legend>{label}</legend>
      {error}
      {field.items.map((item, index) => (
        <div class="item" key={`${index} of ${field.items.length}`}>
          {part(String(index), item, (next) => setItems(field.items.with(index, next)))}
          <button type="button" class="link" onClick={() => setItems(field.items.toSpliced(index, 1))}>
            Remove item {index + 1}
          </button>
        </div>
      ))}
      <button type="button" onClick={() => setItems([...field.items, field.newItem])}>
        Add an item
      </button>
    </fieldset>
  );
}
