import { LogLevel, WebAPIRateLimitedError, WebClient } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import type { Person } from '../../../workflows/core/values/people.js';
import { Refused } from '../refused.js';
import type { SlackSettings } from '../settings.js';

const TIMEOUT_MS = 10_000;
/** Slack lists its user groups about 20 times a minute. A change to one takes effect within this time. */
const GROUPS_LIFE_MS = 15_000;

function refuseIfLimited(error: unknown): never {
  if (!(error instanceof WebAPIRateLimitedError)) throw error;
  const message = `Slack is too busy to say who you are. Click again in ${error.retryAfter} s, or answer in the inbox.`;
  throw new Refused('rate_limited', message);
}

export const slackApi = (settings: SlackSettings): WebClient =>
  new WebClient(settings.token, {
    slackApiUrl: settings.apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
    logLevel: LogLevel.ERROR,
  });

/** Finds out who a Slack user is in the inbox's terms: their email address, and their groups. */
export function slackIdentities(
  api: WebClient,
  settings: SlackSettings,
): (userId: string) => Promise<Required<Person>> {
  // Clicks that come together share one call.
  const listed = new LRUCache<'groups', { id?: string; users?: string[] }[]>({
    max: 1,
    ttl: GROUPS_LIFE_MS,
    fetchMethod: async () => (await api.usergroups.list({ include_users: true })).usergroups ?? [],
  });

  // Anyone in a workspace can usually make a user group, so only those that the settings name are believed.
  async function groupsOf(userId: string): Promise<string[]> {
    if (settings.groups.length === 0) return [];
    const usergroups = await listed.forceFetch('groups');
    const own = usergroups.filter(({ users }) => users?.includes(userId)).map(({ id }) => id);
    return settings.groups.filter(([, id]) => own.includes(id)).map(([name]) => name);
  }

  return async (userId) => {
    const [{ user }, home, groups] = await Promise.all([
      api.users.info({ user: userId }),
      api.auth.test(),
      groupsOf(userId),
    ]).catch(refuseIfLimited);
    // In a shared channel, another company's administrators choose their members' addresses.
    const sameCompany =
      user?.team_id === home.team_id ||
      (Boolean(home.enterprise_id) && user?.enterprise_user?.enterprise_id === home.enterprise_id);
    if (!user || !sameCompany || user.deleted || user.is_bot || user.is_restricted || user.is_ultra_restricted) {
      throw new Refused('forbidden', 'Only full members of this workspace can answer from Slack.');
    }
    if (!user.profile?.email || user.is_email_confirmed === false) {
      throw new Refused('forbidden', 'Slack gave no confirmed email address for you. The app needs users:read.email.');
    }
    return { name: user.profile.email, groups };
  };
}
