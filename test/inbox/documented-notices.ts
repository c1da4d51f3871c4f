/** The notifiers that docs/notices.md shows. */

import { requestsOnly } from 'countersign';
import { slack } from 'countersign/slack';
import { webhook } from 'countersign/webhook';

export function documentedNotices(hookUrl, sendMail) {
  return {
    notify: [
      slack({ channel: '#refunds' }),
      webhook({ url: hookUrl }),
      requestsOnly(async function mail({ request }) {
        await sendMail('finance@example.com', request.question);
      }),
    ],
  };
}
