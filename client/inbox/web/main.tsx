import { render, type VNode } from 'preact';
import type { Me } from '../api-types.js';
import { Account } from './account.js';
import { AgentsPage } from './agents/agents-page.js';
import { useApi } from './api.js';
import { DecidedPage } from './lists/decided-page.js';
import { WaitingPage } from './lists/waiting-page.js';
import { ManyPage } from './many/many-page.js';
import { RequestPage } from './request/request-page.js';
import { RunPage } from './run/run-page.js';

const PAGES: Record<string, (props: { me?: Me }) => VNode> = {
  '/many': ManyPage,
  '/decided': DecidedPage,
  '/request': RequestPage,
  '/run': RunPage,
  '/agents': AgentsPage,
};

const Tab = ({ path, label }: { path: string; label: string }): VNode => (
  <a href={path} aria-current={location.pathname === path ? 'page' : undefined}>
    {label}
  </a>
);

function App(): VNode {
  const me = useApi<Me>('/api/me').body;
  const Page = PAGES[location.pathname] ?? WaitingPage;
  return (
    <>
      <header class="top">
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <a class="brand" href="/">
          <img src="/assets/icon.svg" alt="" width="26" height="26" />
          Countersign
        </a>
        <nav aria-label="Pages">
          <Tab path="/" label="Waiting" />
          <Tab path="/decided" label="Decided" />
          {me?.auditor && <Tab path="/agents" label="Agents" />}
        </nav>
        <Account me={me} />
      </header>
      <main id="main" tabIndex={-1}>
        <Page me={me} />
      </main>
    </>
  );
}

// Back can bring a page out of the browser's memory, as it was before its reader signed out.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());

render(<App />, document.getElementById('app') as HTMLElement);
