import { devKeyAt } from '../../client/signing/dev-key.js';
import { readPublicKeys, textOfKey } from '../../client/signing/keys.js';
import { readSettings } from '../../client/temporal/settings.js';
import { CountersignError } from '../../workflows/core/values/error.js';

export interface Trust {
  /** Files or texts. The default is `COUNTERSIGN_PUBLIC_KEYS`, and then the key of `countersign dev`. */
  publicKey?: string[];
  /** Counts plain signals, which an agent with a shell can send too. */
  trustSignals?: boolean;
  address?: string;
}

/** Gives the keys that the gateway's worker should have now, since `dev` may start later, or again with another key. */
export async function trustedKeys({ publicKey, trustSignals, address }: Trust): Promise<() => string[]> {
  const given = readPublicKeys('--public-key', publicKey).map(textOfKey);
  if (trustSignals && given.length > 0) {
    throw new CountersignError(
      'invalid_option',
      'With a public key only signed answers count. Leave out --trust-signals, or the key.',
    );
  }
  if (trustSignals || given.length > 0) return () => given;
  const server = (await readSettings({ address })).connectionOptions.address;
  return () => {
    const key = devKeyAt(server);
    if (key) return [key];
    throw new CountersignError(
      'not_set_up',
      `The gateway counts only signed answers, and knows no key. Run "countersign dev" at ${server}, or start the gateway with --public-key FILE, or with --trust-signals if people approve from the command.`,
    );
  };
}
