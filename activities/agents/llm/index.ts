import { asSchema, type CallSettings, generateText, jsonSchema, type LanguageModel, Output } from 'ai';
import { z } from 'zod';
import { CountersignError } from '../../../workflows/core/values/error.js';
import type { AgentContext } from '../../definitions/agent.js';
import { TaskError } from '../../definitions/errors.js';
import type { AnyTaskAgent } from '../any-task-agent.js';
import { explainModelError, unfinished } from './errors.js';
import { describeWork, systemMessage, withFeedback } from './prompt.js';

type ModelSettings = Omit<CallSettings, 'maxRetries' | 'abortSignal' | 'timeout'> &
  Pick<Parameters<typeof generateText>[0], 'providerOptions'>;

/** Any other setting, such as `temperature` or `maxOutputTokens`, goes to the AI SDK as it is. */
export interface LlmOptions<Input, Needs> extends ModelSettings {
  /** A model of any AI SDK provider. */
  model: LanguageModel;
  /** Added to the system message, after the task's description. */
  instructions?: string;
  /** What the model is to work on. The default is the input and the needed outputs, as JSON. Feedback is appended. */
  prompt?: (input: Input, context: Needs & AgentContext) => string;
  /** The cost of a million tokens, in the unit of the job's `budget`. Without it, calls count as free. */
  price?: { input: number; output: number };
}

const OptionsSchema = z.object({
  model: z.union([z.string().min(1), z.looseObject({})], 'must be a model of an AI SDK provider'),
  instructions: z.string().optional(),
  prompt: z.instanceof(Function, { error: 'must be a function; fixed text goes in instructions' }).optional(),
  price: z.object({ input: z.number().nonnegative(), output: z.number().nonnegative() }).optional(),
});

type JsonSchema = Awaited<ReturnType<typeof asSchema>['jsonSchema']>;

/** Providers take only an object at the top, so any other output is asked for as its field `value`. */
async function formatOf(output: z.ZodType): Promise<{ schema: JsonSchema; wrapped: boolean }> {
  try {
    const schema = await asSchema(output).jsonSchema;
    if (schema.type === 'object') return { schema, wrapped: false };
    return { schema: await asSchema(z.object({ value: output })).jsonSchema, wrapped: true };
  } catch (error) {
    const message = `The task's output cannot be described to a model: ${(error as Error).message}`;
    throw new TaskError(message, { kind: 'permanent' });
  }
}

/** A language model as an agent, a planner or a reviewer. It gets no tools: all it can do is answer. */
export function llm<Input, Needs>(options: LlmOptions<Input, Needs>): AnyTaskAgent<Input, Needs> {
  const [issue] = OptionsSchema.safeParse(options).error?.issues ?? [];
  if (issue) throw new CountersignError('invalid_definition', ['llm()', ...issue.path, issue.message].join(': '));
  const { instructions, prompt = describeWork, price, ...settings } = options;

  const agent: AnyTaskAgent<Input, Needs> = async (input, context) => {
    const { schema, wrapped } = await formatOf(context.task.output);
    const result = await generateText({
      ...settings,
      system: systemMessage(context, schema, instructions),
      prompt: withFeedback(prompt(input, context), context),
      // The worker checks the answer, as it does any agent's. Checking here too would run the transforms twice.
      output: Output.object({ schema: jsonSchema<{ value?: unknown } | null>(schema) }),
      maxRetries: 0,
      abortSignal: context.signal,
      // This runs before the answer is parsed, so a broken one is paid for too.
      onStepFinish: ({ usage: { inputTokens = 0, outputTokens = 0 } }) =>
        context.spend({
          tokens: inputTokens + outputTokens,
          cost: price && (inputTokens * price.input + outputTokens * price.output) / 1e6,
        }),
    }).catch((error: unknown) => {
      throw explainModelError(error);
    });
    if (result.finishReason !== 'stop') throw unfinished(result.finishReason);
    return (wrapped ? result.output?.value : result.output) as never;
  };
  return Object.assign(agent, { isModel: true });
}
