import { generateText, type LanguageModel, type ModelMessage, stepCountIs } from 'ai';
import { guardTools } from 'countersign/ai-sdk';
import type { refund } from './refund.js';

/** One turn of a support chat. `url` and `token` are what `countersign dev` prints. */
export async function reply(
  model: LanguageModel,
  url: string,
  token: string,
  chatId: string,
  messages: ModelMessage[],
) {
  const tools = await guardTools<typeof refund>({ url, token, conversation: chatId });
  const result = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
  return result.text;
}
