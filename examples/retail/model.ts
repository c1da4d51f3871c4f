import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Round } from 'countersign/client';
import { llm } from 'countersign/llm';
import { z } from 'zod';
import type { Drafter } from './agents.js';

const instructions =
  'Work out the refund. For a cancellation it is the whole payment, to the method that paid. For a return it is the ' +
  "prices of the listed items, to the input's payment_method_id. Prices are dollars; answer in cents.";

/** A model on any OpenAI-compatible server. */
export function modelDrafter(baseURL: string, name: string): Drafter {
  if (!z.url({ protocol: /^https?$/ }).safeParse(baseURL).success)
    throw new Error('--model-url must start with http:// or https://.');
  const apiKey = process.env.MODEL_API_KEY;
  const provider = createOpenAICompatible({ name: 'models', baseURL, apiKey, supportsStructuredOutputs: true });
  return llm({ model: provider(name), instructions, maxOutputTokens: 1000 });
}

/** How the agent named `model` did in these rounds. */
export function describeModel(rounds: Round[]): string {
  const attempts = rounds.flatMap(({ tasks, problems }) =>
    tasks
      .flatMap((task) => task.attempts)
      .filter(({ agent }) => agent === 'model')
      .map(({ error }) => ({ error, passed: !error && problems.length === 0 })),
  );
  const errors = attempts.flatMap(({ error }) => error ?? []);
  const passed = attempts.filter((attempt) => attempt.passed).length;
  const drafts = `${passed} drafts passed the review, ${attempts.length - errors.length - passed} did not`;
  return `The model made ${attempts.length} attempts: ${drafts}, and ${errors.length} failed. ${errors.at(-1) ?? ''}`.trim();
}
