/** FNV-1a as 11 letters and digits, since workflows have no `crypto`. Stored ids hold it, so it may never change. */
export function shortHash(text: string): string {
  let sum = 0xcbf29ce484222325n;
  for (let i = 0; i < text.length; i++) sum = BigInt.asUintN(64, (sum ^ BigInt(text.charCodeAt(i))) * 0x100000001b3n);
  return sum.toString(36).slice(-11);
}
