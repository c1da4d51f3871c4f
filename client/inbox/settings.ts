import type { KeyObject } from 'node:crypto';
import { isIPv4 } from 'node:net';
import { CountersignError } from '../../workflows/core/values/error.js';
import { isPersonName, normalise, normaliseApprover, type Person } from '../../workflows/core/values/people.js';
import { readPrivateKey } from '../signing/keys.js';

export interface OidcSettings {
  issuer: URL;
  clientId: string;
  clientSecret: string;
  scopes: string;
  nameClaim: string;
  groupsClaim: string;
}

export interface SlackSettings {
  token: string;
  signingSecret: string;
  apiUrl?: string;
  /** Pairs of a group's name and the id of the Slack user group that holds its members. */
  groups: [string, string][];
}

export interface InboxSettings {
  host: string;
  port: number;
  /** The address that people use. The default is the one that the inbox listens on. */
  url?: URL;
  secret?: string;
  /** Signs every answer. */
  signingKey?: KeyObject;
  /** Who may sign in or answer from Slack: people, `group:NAME`, `@domain` or `anyone`. */
  allowed: string[];
  /** Who may read everything, in the same form. */
  auditors: string[];
  oidc?: OidcSettings;
  /** Without OpenID Connect, each of these people gets a sign-in link. */
  people: Required<Person>[];
  slack?: SlackSettings;
}

/** What the command line says. It goes before the environment. */
export interface InboxFlags {
  host?: string;
  port?: number;
  /** Each is `NAME` or `NAME=GROUP,GROUP`. */
  as?: string[];
}

const DEFAULT_PORT = 8234;
const MIN_SECRET_LENGTH = 32;

function refuse(message: string): never {
  throw new CountersignError('invalid_option', message);
}

export const isLoopback = (host: string): boolean =>
  ['localhost', '::1', '[::1]'].includes(host) || (isIPv4(host) && host.startsWith('127.'));

const listOf = (text = ''): string[] => text.split(/[,\n]/).map(normaliseApprover).filter(Boolean);

function urlOf(name: string, text: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) refuse(`${name} must be a URL that starts with https://.`);
  const url = new URL(text);
  if (url.protocol === 'http:' && !isLoopback(url.hostname)) refuse(`${name} must use https.`);
  return url;
}

/** Under Entra's shared issuers, any organisation could sign people in, and say what groups they are in. */
function issuerOf(text: string): URL {
  const url = urlOf('COUNTERSIGN_OIDC_ISSUER', text);
  if (/^https:\/\/login\.microsoftonline\.\w+\/(common|organizations|consumers)(\/|$)/i.test(url.href)) {
    refuse(`COUNTERSIGN_OIDC_ISSUER must name your own tenant: ${url.origin}/TENANT-ID/v2.0`);
  }
  return url;
}

function personOf(text: string): Required<Person> {
  const [name = '', ...groups] = text.split('=').map(normalise);
  if (!isPersonName(name)) refuse(`"${text}" is not a person. Write NAME, or NAME=GROUP,GROUP.`);
  return { name, groups: listOf(groups.join()).map((group) => group.replace(/^group:/, '')) };
}

function slackGroupOf(pair: string): [string, string] {
  const [, name, id] = /^(?:group:)?(.+?)\s*=\s*(s[a-z0-9]+)$/.exec(pair) ?? [];
  if (!name || !id) refuse(`COUNTERSIGN_SLACK_GROUPS holds "${pair}". Write pairs such as finance=S0123456789.`);
  return [name, id.toUpperCase()];
}

export function readSettings(env: NodeJS.ProcessEnv, flags: InboxFlags = {}): InboxSettings {
  const read = (name: string): string | undefined => env[`COUNTERSIGN_${name}`]?.trim() || undefined;
  const need = (name: string, purpose: string): string => read(name) ?? refuse(`Set COUNTERSIGN_${name}: ${purpose}.`);

  const host = (flags.host?.trim() || read('INBOX_HOST') || '127.0.0.1').toLowerCase();
  const portText = String(flags.port ?? read('INBOX_PORT') ?? DEFAULT_PORT);
  if (!/^\d+$/.test(portText) || Number(portText) > 65_535) refuse('COUNTERSIGN_INBOX_PORT must be from 0 to 65535.');

  const issuer = read('OIDC_ISSUER');
  const urlText = issuer && !isLoopback(host) ? need('INBOX_URL', 'the address that people open') : read('INBOX_URL');
  const url = urlText ? urlOf('COUNTERSIGN_INBOX_URL', urlText) : undefined;
  if (url && url.href !== `${url.origin}/`) refuse('COUNTERSIGN_INBOX_URL must have no path: the inbox needs a host.');
  if (!issuer && !(isLoopback(host) && isLoopback(url?.hostname ?? host))) {
    refuse(
      `The inbox serves ${isLoopback(host) ? url?.host : host} only with real sign-in. Set COUNTERSIGN_OIDC_ISSUER.`,
    );
  }
  if (issuer && flags.as?.length)
    refuse('--as makes sign-in links, which are off while COUNTERSIGN_OIDC_ISSUER is set.');

  const secret = issuer ? need('INBOX_SECRET', 'it seals the sign-in cookies') : read('INBOX_SECRET');
  if (secret && secret.length < MIN_SECRET_LENGTH) {
    refuse(`COUNTERSIGN_INBOX_SECRET needs ${MIN_SECRET_LENGTH} characters or more. Try: openssl rand -base64 32`);
  }

  const people = issuer ? [] : (flags.as?.length ? flags.as : ['developer']).map(personOf);
  const key = env.COUNTERSIGN_SIGNING_KEY;
  const signingSecret = read('SLACK_SIGNING_SECRET');
  return {
    host,
    port: Number(portText),
    url,
    secret,
    signingKey: key === undefined ? undefined : readPrivateKey('COUNTERSIGN_SIGNING_KEY', key),
    // With a public provider, "whoever can sign in" is the whole world, so it has to be said.
    allowed: listOf(issuer ? need('INBOX_ALLOW', 'who may sign in, such as @example.com or group:staff') : 'anyone'),
    auditors: listOf(read('INBOX_AUDITORS') ?? people[0]?.name),
    people,
    oidc: issuer
      ? {
          issuer: issuerOf(issuer),
          clientId: need('OIDC_CLIENT_ID', "the inbox's client id at your provider"),
          clientSecret: need('OIDC_CLIENT_SECRET', "the inbox's client secret at your provider"),
          scopes: read('OIDC_SCOPES')?.replace(/[\s,]+/g, ' ') ?? 'openid email profile',
          nameClaim: read('OIDC_NAME_CLAIM') ?? 'email',
          groupsClaim: read('OIDC_GROUPS_CLAIM') ?? 'groups',
        }
      : undefined,
    slack: signingSecret
      ? {
          signingSecret,
          token: need('SLACK_TOKEN', 'the inbox asks Slack who clicked'),
          apiUrl: read('SLACK_API_URL'),
          groups: listOf(read('SLACK_GROUPS')).map(slackGroupOf),
        }
      : undefined,
  };
}
