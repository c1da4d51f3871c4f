import { isSpecType } from '@modelcontextprotocol/client';
import { isObject, type Json, shorten } from '../../../workflows/core/values/json.js';

type Fields = Record<string, Json>;

const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every((item) => typeof item === 'string');

/** Some clients take only an object as a property's schema. */
const asObject = (schema: Json): Json => (isObject(schema) ? schema : schema === false ? { not: {} } : {});

/** The protocol wants `type: "object"` at the top, which a bare `anyOf` or `$ref` lacks. Arguments are one anyway. */
function objectSchemaOf(schema: Json | undefined): Fields {
  const mended: Fields = { ...(isObject(schema) && schema), type: 'object' };
  const { properties, required, $schema } = mended;
  if (isObject(properties)) {
    mended.properties = Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, asObject(part)]));
  } else delete mended.properties;
  if (!isTextList(required)) delete mended.required;
  if (typeof $schema !== 'string') delete mended.$schema;
  return mended;
}

function mendTool({ inputSchema, outputSchema, ...rest }: Fields, modern: boolean): Fields {
  const least = { name: '', inputSchema: { type: 'object' } };
  const sound = Object.entries(rest).filter(([key, value]) => isSpecType.Tool({ ...least, [key]: value }));
  const tool: Fields = { ...Object.fromEntries(sound), inputSchema: objectSchemaOf(inputSchema) };
  if (!isObject(outputSchema)) return tool;
  if (outputSchema.type === 'object') return { ...tool, outputSchema: objectSchemaOf(outputSchema) };
  // Only the 2026 revision lets a result be other than an object.
  return modern && typeof (outputSchema.$schema ?? '') === 'string' ? { ...tool, outputSchema } : tool;
}

/**
 * The SDK refuses a whole list for one fault in one tool. So, where a message is a page of tools, this takes out of
 * it each part that breaks the protocol. A tool is left out only if it has no name to be called by.
 */
export function mendToolList(message: unknown, warn?: (message: string) => void): void {
  const page = isObject(message) && message.result;
  if (!isObject(page) || !Array.isArray(page.tools) || 'content' in page) return;
  if (page.nextCursor === null) delete page.nextCursor;
  page.tools = page.tools.flatMap((tool) => {
    if (isObject(tool) && typeof tool.name === 'string') return [mendTool(tool, 'resultType' in page)];
    warn?.(`The MCP server lists a tool with no name, which is left out: ${shorten(JSON.stringify(tool), 200)}`);
    return [];
  });
}
