import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { readSheet } from '../../../worker/cli/sheet/sheet.js';

function read(text: string, schema: z.ZodType = Payment) {
  const { inputs, faults } = readSheet(text, z.toJSONSchema(schema, { io: 'input' }) as never);
  return faults.length > 0 ? faults.map(({ message }) => message).join('\n') : inputs.map(({ input }) => input);
}
const cell = (text: string, value: z.ZodType, separator = ',') => {
  const rows = read(
    stringify(
      [
        ['id', 'value'],
        ['A', text],
      ],
      { delimiter: separator },
    ),
    z.object({ id: z.string(), value }),
  );
  return typeof rows === 'string' ? rows : rows[0].value;
};

const Payment = z.object({
  orderId: z.string(),
  amount: z.number(),
  urgent: z.boolean().default(false),
  memo: z.string().optional(),
});
const CLEAN = 'orderId,amount,urgent,memo\n007,1200.5,true,"Two\nlines, ""quoted"""\nÖ-2,3,false,\n';
const PAYMENTS = [
  { orderId: '007', amount: 1200.5, urgent: true, memo: 'Two\nlines, "quoted"' },
  { orderId: 'Ö-2', amount: 3, urgent: false },
];

describe('a file as it is saved', () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      'Windows line ends': CLEAN.replaceAll('\n', '\r\n'),
      'old Mac line ends, and none at the end': CLEAN.replaceAll('\n', '\r').trimEnd(),
      'blank rows': `\n${CLEAN.replace('Ö', ',,,\n \nÖ')},,,\n\n`,
      'a title': `Payments in May,,,\n,,,\n${CLEAN}`,
      'semicolons and decimal commas':
        'sep=;\nOrder ID;AMOUNT;Urgent;Memo\n007;1.200,50;TRUE;"Two\nlines, ""quoted"""\nÖ-2;3;FALSE;',
      tabs: 'order_id\tamount\turgent\tmemo\n007\t1200.5\tyes\t"Two\nlines, ""quoted"""\nÖ-2\t3\tno\t\n',
      'spaces, another order and an empty column':
        ' memo , amount,urgent, orderId,\n "Two\nlines, ""quoted""" , "1,200.50", 1, "=""007""",\n, 3, 0, Ö-2 ,\n',
    }),
  )('%s', (_name, text) => expect(read(text)).toEqual(PAYMENTS));

  test('any text comes through any separator as it was', () => {
    const text = fc
      .string({ unit: fc.constantFrom(...'a0 ,;|\t"\'\né'), minLength: 1 })
      .filter((one) => one === one.trim());
    const rows = fc.array(fc.record({ orderId: text, amount: fc.integer(), memo: text }), { minLength: 1 });
    const same = fc.property(rows, fc.constantFrom(',', ';', '\t', '|'), (payments, delimiter) => {
      expect(read(stringify(payments, { header: true, delimiter }))).toEqual(payments);
    });
    fc.assert(same, { seed: 1 });
  });

  test.each([
    ['', 'Its first row must name the columns, which are orderId, amount, urgent, memo.'],
    ['A,1\n', 'Its first row must name the columns'],
    ['orderId,amount\n', 'It has no rows'],
    ['A,1\norderId,amount\nB,2', 'Row 1 is above'],
    ['orderId,amount,urgnet\nA,1,yes', 'Cell C1: the job takes no "urgnet"'],
    ['orderId,amount,Amount\nA,1,2', 'Cell C1: column B already holds amount.'],
    ['orderId,amount,\nA,1,x', 'Cell C1 is empty, and its column is not.'],
    ['orderId,memo\nA,x', 'Row 1 has no column for amount.'],
    ['orderId,amount,memo\nA,1,234,', 'Row 2 ends in column D'],
    ['orderId,amount,memo\nA,1', 'Row 2 ends in column B'],
    ['orderId,memo,amount\nA,"x\ny",1\n\nB,,', 'Cell C4 (amount) is empty.'],
    ['orderId,amount,memo\nA,1,"x\nB,2,y', 'Cell C2 has a quote that is never closed.'],
    ['orderId,amount,memo\nA,1,\nB,2,5" nails', 'Cell C3 has a stray quote.'],
    ['orderId,amount\nA,1\norderId,amount', 'Row 3 repeats'],
    ['orderId,amount\nA,1\nB,2\nTotal,3\n', 'Row 4 is a total'],
    ['orderId,amount\nA,1\nTotal (EUR),1', 'Row 3 is a total'],
    ['orderId;amount\nA;1\nSumme;1', 'Row 3 is a total'],
    ['orderId;amount\nA;1\nTotal général;1', 'Row 3 is a total'],
    ['orderId,amount\nA,1\n合計,1', 'Row 3 is a total'],
    ['orderId,amount\nA,1\nSubtotal,1\nB,2', 'Row 3 is a total'],
    ['orderId,amount\nA,1\nA Total,1\nGrand Total,1', 'Row 3 is a total'],
    ['orderId,amount\nA,1.234\nB,"2,5"', 'Cell B2 (amount): "1.234" could have'],
  ])('%j is refused: %s', (text, message) => expect(read(text)).toContain(message));
});

describe('a cell', () => {
  test.each([
    ['1.234', 1.234],
    ['0,125', 0.125],
    ['1234,567', 1234.567],
    ['1,234,567', 1234567],
    ['1.234.567', 1234567],
    ['12,34,567.5', 1234567.5],
    ['1\u202f234', 1234],
    ['1’234.50', 1234.5],
    ['−.5', -0.5],
    ['+007', 7],
  ])('%s is the number %d', (text, number) => expect(cell(text, z.number())).toBe(number));

  test.each(['1,234', '1,23,4', '1.2.3', '1,234,56', '12 5', '$5', '5%', '(5)', '-', '0x10', '9007199254740993'])(
    '%s is no number',
    (text) => expect(cell(text, z.number())).toContain(`Cell B2 (value): "${text}"`),
  );

  test('1.234 is not guessed where semicolons suggest decimal commas', () => {
    expect(cell('1.234', z.number(), ';')).toContain('Write 1234 or 1.2340.');
    expect(cell('1.2340', z.number(), ';')).toBe(1.234);
  });

  test('is read by its field', () => {
    expect(cell('120.00', z.int())).toContain('has decimals');
    expect(cell('007', z.union([z.number(), z.string()]))).toBe('007');
    expect(cell('TRUE', z.string())).toBe('TRUE');
    expect(cell('maybe', z.boolean())).toContain('neither TRUE nor FALSE');
    expect(cell('eur', z.enum(['EUR', 'USD']))).toBe('EUR');
    expect(cell('GBP', z.enum(['EUR', 'USD']))).toContain('is not one of EUR, USD');
    expect(cell('', z.int().nullable())).toBeNull();
    expect(cell('', z.int().default(1))).toBeUndefined();
    expect(cell('["a"]', z.array(z.string()))).toEqual(['a']);
    expect(cell('a, b', z.array(z.string()))).toContain('is written as JSON');
  });

  test.each(['#N/A', '#REF!', '#####', '1.23457E+15', 'M\uFFFDller'])('%s is not taken as text', (text) =>
    expect(cell(text, z.string())).toContain('Cell B2'),
  );
});

test('columns reach into objects, shared schemas and unions', () => {
  const Address = z.object({ zip: z.string(), floor: z.int().optional() }).meta({ id: 'Address' });
  const by = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('card') }),
    z.object({ kind: z.literal('bank'), days: z.int() }),
  ]);
  const schema = z.object({ to: Address.optional(), by });
  const header = 'To zip,to.floor,by.kind,by.days\n';
  expect(read(`${header}01067,2,Bank,3\n,,card,`, schema)).toEqual([
    { to: { zip: '01067', floor: 2 }, by: { kind: 'bank', days: 3 } },
    { by: { kind: 'card' } },
  ]);
  expect(read(`${header},2,card,`, schema)).toBe('Cell A2 (to.zip) is empty.');
});

describe('money', () => {
  const money = (unit) => ({ money: { unit, currencyField: 'currency' } });
  const schema = z.object({
    amount: z.int().meta(money('minor')).optional(),
    feeCents: z.int().meta(money('minor')).optional(),
    price: z.number().meta(money('major')).optional(),
    currency: z.string().default('EUR'),
  });

  test.each([
    ['amount\n120.50\n1.1\n3.00', [12050, 110, 300]],
    ['Amount (EUR)\n120\n0.07', [12000, 7]],
    ['amount (cents)\n120', [120]],
    ['amount;currency\n€120;\n1.200,50 €;\n-$5.00;USD\n7 USD;usd', [12000, 120050, -500, 700]],
    ['amount (major units),currency\n120,JPY\n1.234,KWD', [120, 1234]],
    ['amount,currency\n120,JPY', [120]],
    ['Fee cents\n120', [120]],
    ['feeCents (major units)\n12', [1200]],
    ['price\n120', [120]],
    ['price (cents)\n12050', [120.5]],
  ])('%j is %j', (text, amounts) => {
    expect(read(text, schema).map(({ amount, feeCents, price }) => amount ?? feeCents ?? price)).toEqual(amounts);
  });

  test.each([
    ['amount\n120', 'could count EUR or cents. Name the column "amount (EUR)" or "amount (cents)".'],
    ['amount\n12050.00', 'could count EUR or cents'],
    ['amount\n120.50\n12050', 'Cell A3 (amount): "12050" could count EUR or cents'],
    ['amount (cents)\n120.00', 'is not a whole number of cents'],
    ['feeCents (EUR)\n1200', 'Name the column "feeCents (major units)" or "feeCents (cents)".'],
    ['feeCents\n€120', 'is not a whole number of cents'],
    ['amount (EUR)\n0.125', 'has more decimals than EUR has'],
    ['price\n1.200', 'could have a thousands separator'],
    ['amount (USD)\n120', 'is in a column of USD, and its currency is EUR'],
    ['amount\n$120.50', 'is not a plain number'],
    ['amount,currency\n1.50,points', 'has no known currency'],
  ])('%j is refused: %s', (text, message) => expect(read(text, schema)).toContain(message));
});
