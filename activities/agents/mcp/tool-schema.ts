import type { JsonSchemaType, JsonSchemaValidator, Tool } from '@modelcontextprotocol/client';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';

/** A shared validator would keep every schema for ever, and mistake two with the same `$id` for one. */
function compile({ $async: _, ...schema }: Record<string, unknown>): JsonSchemaValidator<unknown> {
  // With `$async`, Ajv would report a misfit by rejecting a promise that nobody awaits.
  return new AjvJsonSchemaValidator().getValidator(schema as JsonSchemaType);
}

/** Why the tool's own schema refuses these arguments. A schema that cannot be used refuses nothing: the server will judge. */
export function argumentFault({ name, inputSchema }: Tool, values: unknown): string | undefined {
  try {
    const validate = String(inputSchema.$schema).includes('draft-04')
      ? new CfWorkerJsonSchemaValidator({ draft: '4' }).getValidator(inputSchema as JsonSchemaType)
      : compile(inputSchema);
    const { valid, errorMessage } = validate(values);
    return valid ? undefined : `The arguments do not fit ${name}: ${errorMessage}`;
  } catch {
    return undefined;
  }
}

/**
 * For `callTool`, which needs the input schema to set HTTP headers. Given the output schema too, it would report a
 * result that breaks it with the same error as a call that was never made.
 */
export function withoutOutputSchema({ outputSchema: _, ...tool }: Tool): Tool {
  return tool;
}

/** The official clients will not call a tool whose output schema they cannot compile, and the older then lists none. */
export function withUsableOutputSchema(tool: Tool): Tool {
  try {
    if (tool.outputSchema) compile(tool.outputSchema);
    return tool;
  } catch {
    return withoutOutputSchema(tool);
  }
}
