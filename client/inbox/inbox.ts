import type { Countersign } from '../types.js';
import type { InboxSettings } from './settings.js';
import type { Provider } from './sign-in/oidc.js';
import type { Seal } from './sign-in/seal.js';

/** What the routes of one running inbox share. */
export interface Inbox {
  client: Countersign;
  settings: InboxSettings;
  /** The address that people use. */
  url: URL;
  /** Agents' tokens are signed with it, and `seal` is made from it. */
  secret: string;
  seal: Seal;
  /** Fires when the inbox begins to stop. */
  stopping: AbortSignal;
  provider?: Provider;
  /** For faults that the person who met them cannot fix. */
  report(error: unknown): void;
  /** For work that goes on after its reply. The inbox finishes it before it stops. */
  finishLater(work: Promise<unknown>): void;
}
