import type { CallToolResult, Client, JsonSchemaType, Tool } from '@modelcontextprotocol/client';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import type { z } from 'zod';
import { isObject } from '../../../workflows/core/values/json.js';

/** Asks the server every time, and leaves nothing in the SDK's cache. */
export async function listTools(client: Client): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  return (await client.listTools(undefined, { cacheMode: 'bypass' })).tools;
}

/**
 * For `callTool`, which needs the input schema to set HTTP headers. Given the output schema too, it would report a
 * result that breaks it with the same error as a call that was never made.
 */
export const withoutOutputSchema = (tool: Tool): Tool => ({ ...tool, outputSchema: undefined });

/** Why the tool's own schema refuses these arguments, if it does. */
export function argumentFault(tool: Tool, values: unknown): string | undefined {
  try {
    // A shared validator would keep every schema for ever, and mistake two with the same `$id` for one.
    const validate = new AjvJsonSchemaValidator().getValidator(tool.inputSchema as JsonSchemaType);
    const { valid, errorMessage } = validate(values);
    return valid ? undefined : `The arguments do not fit ${tool.name}: ${errorMessage}`;
  } catch (error) {
    return `The arguments cannot be checked, because the schema of ${tool.name} is broken: ${(error as Error).message}`;
  }
}

export const textOf = ({ content }: CallToolResult): string =>
  content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return text;
  }
}

/** The first of the structured content, the text and the text read as JSON that fits the schema. */
export function outputOf(result: CallToolResult, schema: z.ZodType): unknown {
  const text = textOf(result);
  const structured = result.structuredContent;
  // Many servers wrap their text as `{ content: text }`. A schema whose fields all have defaults would accept that.
  const [field, ...others] = isObject(structured) ? Object.entries(structured) : [];
  const isWrapper = field?.[1] === text && others.length === 0 && !(field[0] in ((schema as z.ZodObject).shape ?? {}));
  const hasStructure = structured !== undefined && !isWrapper;
  if (hasStructure && schema.safeParse(structured).success) return structured;
  if (schema.safeParse(text).success) return text;
  const parsed = parseJson(text);
  return hasStructure && !schema.safeParse(parsed).success ? structured : parsed;
}
