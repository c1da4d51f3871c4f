/**
 * A schema for what another schema has produced: all of its rules that can still be applied, and none of its
 * conversions. zod's own `z.output()` will not do, since it still runs `.transform()` and `.overwrite()`.
 */

import { z } from 'zod';
import { canonical } from '../../workflows/core/values/json.js';
import { definitionOf, hasPipe, isOverwrite, type Schema, withParts } from './schema-parts.js';

type Check = z.core.$ZodCheck<unknown>;
type Fault = { path?: PropertyKey[]; message: string };

/** What is known of the values that reach one converting part of a schema. */
export interface Origins {
  /** Whether a person wrote this value. If not, that part has produced it. */
  isTyped(part: Schema, value: unknown): boolean;
  /** Why a typed value cannot stand in for those that the part has produced. */
  faultOf(part: Schema, value: unknown): string | undefined;
}

/** Tidying, such as `.trim()`, leaves a value within these. It can break a pattern, as lower case does. */
const BOUNDS_CHECKS = ['min_length', 'max_length', 'less_than', 'greater_than'];

/** An overwrite that leaves its own result alone only tidies, and can run again. Any other one converts. */
function withoutOverwrites(schema: Schema, origins: Origins): Check[] {
  const checks = (schema._zod.def.checks ?? []) as Check[];
  const overwrites = checks.filter(isOverwrite);
  const overwrite = (value: unknown): unknown => overwrites.reduce((sofar, { _zod }) => _zod.def.tx(sofar), value);
  const tidies = (value: unknown): boolean => canonical(overwrite(overwrite(value))) === canonical(overwrite(value));
  const last = checks.findLastIndex(isOverwrite);
  return checks.map((check, index) => {
    if (index > last) return check;
    return z.check((payload) => {
      const applies = origins.isTyped(schema, payload.value) || BOUNDS_CHECKS.includes(check._zod.def.check);
      return applies && tidies(structuredClone(payload.value)) ? check._zod.check(payload) : undefined;
    });
  });
}

/** A transform does not say what it returns. */
const anyResultOf = (transform: Schema, origins: Origins): Schema =>
  z.transform((value, { issues }) => {
    const fault = origins.isTyped(transform, value) ? origins.faultOf(transform, value) : undefined;
    if (fault) issues.push({ code: 'custom', message: fault, input: value });
    return value;
  });

/** A check that waits only for the values that concern it, since zod cannot wait for a record's keys. */
const checkOf = (concerns: (value: unknown) => boolean, faultsOf: (value: unknown) => Promise<Fault[]>): Check =>
  z.superRefine((value, context) => {
    if (!concerns(value)) return undefined;
    return faultsOf(value).then((faults) => {
      for (const fault of faults) context.addIssue({ code: 'custom', ...fault, continue: false });
    });
  });

/** A field is rightly absent only if its conversion can leave it out, as `(text) => text || undefined` does. */
const presentUnlessLeftOut = (pipe: Schema): Check =>
  checkOf(
    (value) => value === undefined,
    async () => {
      const results = await Promise.allSettled(
        [undefined, null, '', 0, false].map((empty) => z.parseAsync(pipe, empty)),
      );
      const leftOut = results.some((result) => result.status === 'fulfilled' && result.value === undefined);
      return leftOut ? [] : [{ message: 'This field is missing.' }];
    },
  );

/** A codec can convert back, which holds a typed value to the rules of its input too. */
const encodable = (codec: Schema, origins: Origins): Check =>
  checkOf(
    (value) => origins.isTyped(codec, value),
    async (value) => {
      const encoded = await z.safeEncodeAsync(codec, value).catch(() => undefined);
      return (encoded?.error?.issues ?? []).map(({ path, message }) => ({
        path,
        message: `Before its conversion: ${message}`,
      }));
    },
  );

/** Both sides of such a pipe, as of `z.string().max(50).pipe(z.email())`, describe the stored value. */
function onlyChecks({ in: first, out: second, transform }: z.core.$ZodPipeDef): boolean {
  const { type, checks = [] } = definitionOf(second);
  const plain = !transform && !checks.some(isOverwrite) && (type === 'string' || type === 'number');
  return plain && definitionOf(first).type === type;
}

export function storedForm(root: Schema, origins: Origins): z.ZodType {
  const forms = new Map<Schema, Schema>();

  function formOf(schema: Schema): Schema {
    if (!forms.has(schema)) {
      // A schema that holds itself finds this stand-in.
      const standIn = z.lazy(() => forms.get(schema) as Schema);
      forms.set(schema, standIn);
      forms.set(schema, rebuilt(schema));
    }
    return forms.get(schema) as Schema;
  }

  /** An option that ends in a transform would take anything that the others refuse, so it is held to the union's values. */
  const optionOf =
    (union: Schema) =>
    (option: Schema): Schema => {
      const definition = definitionOf(option);
      const isOpen = definition.type === 'pipe' && definitionOf(definition.out).type === 'transform';
      return isOpen ? z.pipe(formOf(option), anyResultOf(union, origins)) : formOf(option);
    };
  /** Makes the union's values known, whichever option took them. */
  const noting = (union: Schema): Check => z.check(({ value }) => void origins.isTyped(union, value));

  function rebuilt(schema: Schema): Schema {
    const definition = definitionOf(schema);
    const checks = withoutOverwrites(schema, origins);
    const checked = (inner: () => Schema, ...more: Check[]): Schema => z.lazy(inner).check(...checks, ...more);
    switch (definition.type) {
      case 'transform':
        return checked(() => anyResultOf(schema, origins));
      case 'success':
        return checked(z.boolean);
      case 'lazy':
        return checked(() => formOf(definition.getter()));
      case 'pipe':
        if (onlyChecks(definition)) break;
        return checked(
          () => formOf(definition.out),
          definition.transform ? encodable(schema, origins) : presentUnlessLeftOut(schema),
        );
      case 'prefault':
        // Its value is input, so an absent field gets what the whole schema makes of that.
        return checked(() => z.optional(formOf(definition.innerType)).pipe(filledInBy(schema)));
      case 'default': {
        // A default need not fit its own field, as in `z.email().default('')`.
        const isDefault = (value: unknown): boolean => canonical(value) === canonical(definition.defaultValue);
        return z.preprocess((value) => (isDefault(value) ? undefined : value), withParts(schema, formOf, { checks }));
      }
      case 'union':
        if ('discriminator' in definition) return checked(() => unionOf(schema, definition.options.map(formOf)));
        if (hasPipe(schema))
          return checked(() => overlapping(definition.options.map(optionOf(schema))), noting(schema));
    }
    return withParts(schema, formOf, { checks });
  }

  return z.lazy(() => formOf(root));
}

const filledInBy = (schema: Schema): z.ZodTransform =>
  z.transform((value) => (value === undefined ? z.parseAsync(schema, value) : value));

/** A discriminator that was converted no longer tells the options apart. */
function unionOf(schema: Schema, options: Schema[]): Schema {
  const { discriminator } = schema._zod.def as z.core.$ZodDiscriminatedUnionDef;
  const told = options.every((option) => option._zod.propValues?.[discriminator]?.size);
  return told ? withParts(schema, (part) => part, { options, checks: [] }) : overlapping(options);
}

/** What one option has converted can fit another too, which must not then strip the fields that it does not know. */
function overlapping(options: Schema[]): Schema {
  const strips = (option: Schema): boolean => {
    const definition = definitionOf(option);
    return definition.type === 'object' && !definition.catchall;
  };
  const whole = (option: Schema): Schema =>
    strips(option) ? withParts(option, (part) => part, { catchall: z.never() }) : option;
  return z.union([...options.map(whole), ...options.filter(strips)]);
}
