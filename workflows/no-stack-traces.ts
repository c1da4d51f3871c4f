/**
 * Loaded only into the stock bundle, which holds none of a user's code. For its call-stack query, the SDK records a
 * stack for every promise, and compiles `promise.constructor.constructor(code)` afresh to reach the sandbox's globals.
 * Together that took a third of the workflow thread's time.
 */

const compiled = new Map<string, unknown>();

Reflect.deleteProperty(Error, 'stackTraceLimit');
Object.defineProperty(Promise, 'constructor', {
  value: (code: string): unknown => compiled.get(code) ?? compiled.set(code, Function(code)).get(code),
});
