import http from 'node:http';
import https from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { readSettings } from '../../client/inbox/settings.js';
import { startInbox } from '../../client/inbox/start-inbox.js';

export const PEOPLE = [
  'auditor@example.com',
  'lead@example.com=finance',
  'clerk@example.com=finance',
  'visitor@example.com=sales',
];

/** Unlike `fetch`, this sends the Host header that it is given, and takes the tests' own certificate. */
export function send(url, { body, ...options } = {}) {
  const { request } = new URL(url).protocol === 'https:' ? https : http;
  return new Promise((resolve, reject) => {
    request(url, { agent: false, rejectUnauthorized: false, ...options }, async (response) => {
      const text = await readText(response);
      const json = text && response.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, text, json });
    })
      .on('error', reject)
      .end(body);
  });
}

/** Each person, signed in through their link and named by the part before the @. */
export async function visitorsOf(inbox) {
  const visitors = inbox.links.map(async ({ person, url }) => {
    const cookie = (await send(url)).headers['set-cookie'][0].split(';')[0];
    const call = (path, options = {}) =>
      send(inbox.url + path, { ...options, headers: { cookie, ...options.headers } });
    const post = (body, headers = {}) =>
      call('/api/answers', { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });
    const answer = (asked, word, more = {}) => post(JSON.stringify({ ...asked, answer: word, ...more }));
    const waiting = async (query) => (await call(`/api/requests?${query}`)).json.items.map(({ runId }) => runId);
    return [person.name.split('@')[0], { cookie, call, post, answer, waiting }];
  });
  return Object.fromEntries(await Promise.all(visitors));
}

/** One inbox over plain HTTP, with its visitors. */
export async function openInbox(client, env = {}, as = PEOPLE) {
  const faults = [];
  const settings = readSettings(env, { port: 0, as });
  const inbox = await startInbox({ client, settings, report: (error) => faults.push(error) });
  return { ...inbox, faults, ...(await visitorsOf(inbox)) };
}

/** Signs in by a link, reads the run as its page does, and approves what it asks. */
export async function approveInInbox(link, runId) {
  const cookie = (await send(link)).headers['set-cookie'][0].split(';')[0];
  const view = await send(new URL(`/api/run?id=${encodeURIComponent(runId)}`, link), { headers: { cookie } });
  const [[requestId, shown]] = Object.entries(view.json.shown);
  const body = JSON.stringify({ runId, requestId, shown, answer: 'approve' });
  const headers = { cookie, 'content-type': 'application/json' };
  return (await send(new URL('/api/answers', link), { method: 'POST', body, headers })).json;
}
