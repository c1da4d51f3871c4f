/** OpenAI's strict mode, which the AI SDK turns on, takes only a part of JSON Schema and refuses a request with more. */

import { type Schema, takesNull } from './empty-fields.js';

const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];
/** Its engine has no lookaround, which zod's patterns for durations and host names use, and no back references. */
const BEYOND_ENGINE = /\(\?<?[=!]|\\[1-9k]/;

/**
 * The schema with every field required, and `null` standing for one that is left out. Undefined if strict mode cannot
 * express it: a record, a tuple, an intersection or a value of any type.
 */
export function strictSchema(root: Schema): Schema | undefined {
  let expressible = true;
  const mapped = (parts: object, change: (part: Schema, name: string) => Schema): Record<string, Schema> =>
    Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, change(part, name)]));

  function convert(part: Schema): Schema {
    // A reference may have nothing beside it. Zod wraps one that has in a list of one.
    const $ref = part.$ref ?? (part.allOf?.length === 1 ? part.allOf[0]?.$ref : undefined);
    if ($ref && part !== root) return { $ref };
    // The task's own schema applies defaults and checks formats and patterns.
    const { default: _, format, pattern, oneOf, anyOf = oneOf, ...strict } = part;
    const { type, items, definitions, properties, required = [], additionalProperties } = part;
    if (format && FORMATS.includes(format)) strict.format = format;
    if (pattern && !BEYOND_ENGINE.test(pattern)) strict.pattern = pattern;
    if (definitions) strict.definitions = mapped(definitions, convert);
    if (anyOf) strict.anyOf = anyOf.map(convert);
    if (type === 'array' && typeof items === 'object' && !Array.isArray(items)) strict.items = convert(items);
    else if (type === 'object' && properties && !additionalProperties) {
      strict.properties = mapped(properties, (field, name) =>
        required.includes(name) || takesNull(field, root)
          ? convert(field)
          : { anyOf: [convert(field), { type: 'null' }] },
      );
      strict.required = Object.keys(properties);
      strict.additionalProperties = false;
    } else if (type === 'array' || type === 'object' || !(type || anyOf) || part.allOf) expressible = false;
    return strict;
  }

  const strict = convert(root);
  return expressible ? strict : undefined;
}
