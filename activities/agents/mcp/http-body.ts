import { createParser } from 'eventsource-parser';

type Rewrite = (json: string) => string;

function eventsRewritten(rewrite: Rewrite): TransformStream<string, string> {
  let send: (text: string) => void;
  const parser = createParser({
    onRetry: (ms) => send(`retry: ${ms}\n`),
    onEvent({ id, event, data }) {
      const lines = rewrite(data).split('\n');
      const fields = [id && `id: ${id}`, event && `event: ${event}`, ...lines.map((line) => `data: ${line}`)];
      send(`${fields.filter(Boolean).join('\n')}\n\n`);
    },
  });
  return new TransformStream({
    start(stream) {
      send = (text) => stream.enqueue(text);
    },
    transform: (text) => parser.feed(text),
  });
}

/** The same response, with each JSON text in it rewritten: its whole body, or the data of each of its events. */
export async function withJsonRewritten(response: Response, rewrite: Rewrite): Promise<Response> {
  const type = response.headers.get('content-type') ?? '';
  // The 2026 revision sends some errors with 400.
  if (!response.body || ![200, 400].includes(response.status)) return response;
  if (!/^text\/event-stream/i.test(type)) return new Response(rewrite(await response.text()), response);
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(eventsRewritten(rewrite));
  return new Response(events.pipeThrough(new TextEncoderStream()), response);
}
