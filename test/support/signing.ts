import { newKey, publicPartOf, textOfKey } from '../../client/signing/keys.js';
import { digest, signerOf } from '../../client/signing/signatures.js';
import { shownOf } from '../../workflows/core/approval/signed.js';

/** A key, and what an inbox that holds it would sign for a person who has the run before them. */
export function newSigner() {
  const key = newKey();
  const signer = signerOf(key);
  const signFor = (record, request, answer, { namespace = 'default', ...shown } = {}) =>
    signer(
      { namespace, runId: record.runId },
      { requestId: request.id, ...answer },
      { ...shownOf(record, request, digest), ...shown },
    );
  const sign = async (run, request, answer, by = 'lead', more = {}) => ({
    ...more,
    signature: await signFor(await run.get(), request, { answer, by, ...more }),
  });
  return {
    privateKey: textOfKey(key),
    publicKey: textOfKey(publicPartOf(key)),
    signFor,
    sign,
    answer: async (run, request, answer, by = 'lead', more = {}) =>
      run.answer(request, answer, by, await sign(run, request, answer, by, more)),
  };
}
