/**
 * Loaded only into the stock bundle, which holds none of a user's code. The SDK records a source-mapped stack for every
 * promise, for its call-stack query, and that took a quarter of the workflow thread's time.
 */
Error.stackTraceLimit = 0;
