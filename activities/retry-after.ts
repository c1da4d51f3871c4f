/** The wait that a reply asks for. `Retry-After` is seconds or a date. Some services add the finer `Retry-After-Ms`. */
export function retryAfterMs(headers: Record<string, string | undefined>, now: number): number | undefined {
  // A proxy may repeat a header, whose values are then joined by commas.
  const amount = (text = ''): number => Number(/^\s*(\d+(?:\.\d+)?)\s*(?:,|$)/.exec(text)?.[1]);
  const after = headers['retry-after'] ?? '';
  // `Date.parse` would make a date of "-5", and take one without a zone as local time.
  const date = /\d\d:\d\d:\d\d/.test(after) ? Date.parse(/ \d{4}$/.test(after) ? `${after} GMT` : after) : NaN;
  const wait = [amount(headers['retry-after-ms']), amount(after) * 1000, date - now].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
