/** Loads the modules that `--policy` and `--notify` name. */

import { resolve } from 'node:path';
import type { Notifier } from '../../activities/definitions/notifier.js';
import { importProjectFile } from '../../client/import-project-file.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { GatewayLimits, GatewayPolicy, PolicyFile } from './policy.js';

const exportsOf = (file: string): Promise<Record<string, unknown>> =>
  importProjectFile<Record<string, unknown>>(resolve(file)).catch((cause: Error) => {
    throw new CountersignError('invalid_option', `Cannot load ${file}: ${cause.message.split('\n')[0]}`, { cause });
  });

export async function loadPolicy(file: string): Promise<PolicyFile> {
  const exported = await exportsOf(file);
  if (typeof exported.default !== 'function') {
    throw new CountersignError('invalid_option', `The default export of ${file} must be a function of the call.`);
  }
  // Under another name, limits would silently not hold.
  const misspelt = Object.keys(exported).find((name) => name !== 'limits' && /^limits?$/i.test(name));
  if (misspelt) throw new CountersignError('invalid_option', `${file} exports "${misspelt}". Name it "limits".`);
  return {
    path: resolve(file),
    policy: exported.default as GatewayPolicy,
    limits: exported.limits as GatewayLimits | undefined,
  };
}

export async function loadNotifiers(file: string): Promise<Notifier[]> {
  const notifiers = [(await exportsOf(file)).default].flat();
  if (notifiers.every((notifier) => typeof notifier === 'function')) return notifiers as Notifier[];
  throw new CountersignError('invalid_option', `The default export of ${file} must be a list of notifiers.`);
}
