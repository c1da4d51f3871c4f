/** A worker's calls to the keepers. Those that arrive while one is under way share the next, so load costs little. */

import type { Client } from '@temporalio/client';
import { callFor } from '../../workflows/core/acting/abandoned.js';
import type { Keepers } from '../../workflows/core/acting/keepers.js';
import {
  KEEPER_IDS,
  type KeeperCall,
  type KeeperReply,
  keeperOfLock,
  keeperOfTotal,
} from '../../workflows/core/protocol/keeper.js';
import { KeeperWorkflows } from './keeper-workflows.js';
import { seal } from './sealing.js';

const CALLS_PER_BATCH = 100;

interface Batch {
  calls: KeeperCall[];
  replies: Promise<KeeperReply[]>;
}

export function keepersOn(temporal: Client): Keepers {
  const workflows = new KeeperWorkflows(temporal);
  const filling = new Map<string, Batch>();
  const latest = new Map<string, Promise<unknown>>();

  function newBatch(keeper: string): Batch {
    const calls: KeeperCall[] = [];
    const replies = Promise.resolve(latest.get(keeper)).then(() => {
      if (filling.get(keeper)?.calls === calls) filling.delete(keeper);
      return workflows.send(keeper, calls);
    });
    latest.set(keeper, Promise.allSettled([replies]));
    filling.set(keeper, { calls, replies });
    return { calls, replies };
  }

  async function ask(keeper: string, call: KeeperCall): Promise<KeeperReply> {
    const open = filling.get(keeper);
    const { calls, replies } = open && open.calls.length < CALLS_PER_BATCH ? open : newBatch(keeper);
    const index = calls.push(call) - 1;
    return (await replies)[index] as KeeperReply;
  }

  const askAll = (keepers: string[], call: KeeperCall): Promise<unknown> =>
    Promise.all([...new Set(keepers)].map((keeper) => ask(keeper, call)));

  return {
    lock: async (sender, name) => ask(keeperOfLock(name), { do: 'lock', ...sender, lock: await seal(temporal, name) }),
    async reserve(sender, { rule, by = '', amount }, terms) {
      const reservation = { rule, by: await seal(temporal, by), amount, ...terms };
      return ask(keeperOfTotal(rule.limit, by), { do: 'reserve', ...sender, ...reservation });
    },
    async giveBack(sender, { locks, spends }, fate) {
      const keepers = [...locks.map(keeperOfLock), ...spends.map(({ rule, by }) => keeperOfTotal(rule.limit, by))];
      await askAll(keepers, callFor(fate, sender));
    },
    async define(rule) {
      await askAll(rule.hasBy ? KEEPER_IDS : [keeperOfTotal(rule.limit)], { do: 'define', rule });
    },
    async flush() {
      await Promise.all(latest.values());
    },
  };
}
