import type { ClaimFate, KeeperReply, LimitRule, Reservation, Sender } from '../protocol/keeper.js';
import type { Claim, Spend } from '../protocol/record.js';

/** How a worker reaches the keepers. A call that does not get through is rejected, and then nothing may act. */
export interface Keepers {
  /** If another run holds it, this one is queued, and gets a signal when its turn has come. */
  lock(sender: Sender, name: string): Promise<KeeperReply>;
  reserve(sender: Sender, spend: Spend, terms: Pick<Reservation, 'lastsMs' | 'regardless'>): Promise<KeeperReply>;
  giveBack(sender: Sender, claim: Claim, fate: Exclude<ClaimFate, 'keep'>): Promise<void>;
  define(rule: LimitRule): Promise<void>;
  /** Resolves once every call so far has got through or failed. */
  flush(): Promise<void>;
}
