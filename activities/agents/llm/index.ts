import { type CallSettings, generateText, jsonSchema, type LanguageModel, Output } from 'ai';
import { z } from 'zod';
import { CountersignError } from '../../../workflows/core/values/error.js';
import type { AgentContext } from '../../definitions/agent.js';
import type { AnyTaskAgent } from '../any-task-agent.js';
import { withoutFetchTimeouts } from '../fetch-timeouts.js';
import { formatOf } from './answer-format.js';
import type { Schema } from './empty-fields.js';
import { assertFinished, explainModelError } from './errors.js';
import { describeWork, systemMessage, withFeedback } from './prompt.js';
import { readAnswer } from './read-answer.js';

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

/** Asks the provider for JSON of this schema, and leaves the text unread. */
function asking(schema: Schema): ReturnType<typeof Output.text> {
  const { responseFormat } = Output.object({ schema: jsonSchema(schema as Parameters<typeof jsonSchema>[0]) });
  return { ...Output.text(), responseFormat };
}

/** The providers that turn strict mode on would have the request refused. */
function withoutStrictMode(options: ModelSettings['providerOptions'] = {}): ModelSettings['providerOptions'] {
  // Azure reads OpenAI's options only where it has none of its own.
  const providers = ['openai', 'openaiCompatible', 'groq', ...(options.azure ? ['azure'] : [])];
  const lenient = providers.map((name) => [name, { strictJsonSchema: false, ...options[name] }]);
  return { ...options, ...Object.fromEntries(lenient) };
}

/** A language model as an agent, a planner or a reviewer. It gets no tools: all it can do is answer. */
export function llm<Input, Needs>(options: LlmOptions<Input, Needs>): AnyTaskAgent<Input, Needs> {
  const [issue] = OptionsSchema.safeParse(options).error?.issues ?? [];
  if (issue) throw new CountersignError('invalid_definition', ['llm()', ...issue.path, issue.message].join(': '));
  const { instructions, prompt = describeWork, price, ...settings } = options;

  const agent: AnyTaskAgent<Input, Needs> = async (input, context) => {
    const { schema, strict, outputOf } = formatOf(context.task.output);
    const result = await withoutFetchTimeouts(() =>
      generateText({
        ...settings,
        providerOptions: strict ? settings.providerOptions : withoutStrictMode(settings.providerOptions),
        system: systemMessage(context, schema, instructions),
        prompt: withFeedback(prompt(input, context), context),
        output: asking(schema),
        maxRetries: 0,
        abortSignal: context.signal,
      }),
    ).catch((error: unknown) => {
      throw explainModelError(error);
    });
    // Before the answer is read, so that a broken one is paid for too.
    const { inputTokens = 0, outputTokens = 0 } = result.usage;
    context.spend({
      tokens: inputTokens + outputTokens,
      cost: price && (inputTokens * price.input + outputTokens * price.output) / 1e6,
    });
    assertFinished(result);
    // The worker checks the answer, as it does any agent's. Checking here too would run the transforms twice.
    return outputOf(readAnswer(result.text)) as never;
  };
  return Object.assign(agent, { isModel: true });
}
