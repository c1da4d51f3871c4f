/** Who is signed in, and what to do when that is not whom a page needs. */

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { reveal } from '../../../workflows/core/record/wording.js';
import type { Me } from '../api-types.js';
import { type Fault, shownPerson, signOut } from './api.js';

export function Account({ me }: { me?: Me }): VNode {
  const [failed, setFailed] = useState(false);
  async function leave(): Promise<void> {
    setFailed(false);
    if (!(await signOut())) return setFailed(true);
    // Lists and unsent notes are not for the next person at this tab.
    sessionStorage.clear();
    location.assign('/signed-out');
  }
  return (
    <>
      <div class="account">
        <span title={me?.groups.join(', ')}>{reveal(shownPerson())}</span>
        <button type="button" class="link" onClick={leave}>
          Sign out
        </button>
      </div>
      {failed && (
        <p class="still-in bad" role="alert">
          <strong>You are still signed in.</strong> The inbox cannot be reached. Try again shortly.
        </p>
      )}
    </>
  );
}

/** The link that leads out of a fault, where one does. */
export function WayOut({ fault: { code } }: { fault: Fault }): VNode | null {
  const signIn = `/auth/sign-in?next=${encodeURIComponent(location.href)}`;
  if (code === 'signed_out') return <a href={signIn}>Sign in again</a>;
  if (code === 'not_found' || code === 'forbidden') return <a href={`${signIn}&account=other`}>Use another account</a>;
  return code === 'other_person' ? <a href={location.pathname + location.search}>Reload the page</a> : null;
}
