import { expect, test } from 'vitest';
import { withFieldsSet } from '../../../worker/cli/input/set-fields.js';

const draft = { amount: 50, address: { zip: '10115' }, items: [{ count: 1 }, { count: 2 }], note: null };

test.each([
  [['amount=40'], { amount: 40 }],
  [[' amount = 40'], { amount: 40 }],
  [['amount=ten'], { amount: 'ten' }],
  [['address.zip=80331'], { address: { zip: '80331' } }],
  [['address.zip=9007199254740993'], { address: { zip: '9007199254740993' } }],
  [['items[1].count=5', 'items.0.count=0'], { items: [{ count: 0 }, { count: 5 }] }],
  [['items=[]', 'note=a=b'], { items: [], note: 'a=b' }],
])('%j changes that and nothing else', (assignments, changed) => {
  expect(withFieldsSet(draft, assignments)).toEqual({ ...draft, ...changed });
});

test.each([
  ['amonut=40', 'no field amonut, only amount, address, items, note'],
  ['items[2].count=1', 'no field items[2].count, only 0, 1'],
  ['items.length=0', 'no field items.length'],
  ['amount.cents=1', 'no field amount.cents.'],
  ['constructor=1', 'no field constructor'],
  ['amount=9007199254740993', 'The value for amount is not exact: the number 9007199254740993'],
  ['note={"ids": [0.10000000000000000001]}', 'in "ids.0" cannot be kept exactly'],
  ['amount', 'takes FIELD=VALUE'],
])('%s is refused', (assignment, message) => {
  expect(() => withFieldsSet(draft, [assignment])).toThrow(message);
});
