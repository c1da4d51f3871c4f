import { z } from 'zod';
import type { EvidenceLink } from '../../workflows/core/protocol/record.js';
import type { Fact } from '../../workflows/core/review/facts.js';
import { shorten } from '../../workflows/core/values/json.js';
import { TaskError } from '../definitions/errors.js';
import { options, readOptions } from '../definitions/read-options.js';
import type { Evidence } from '../definitions/task.js';

const MOST_EVIDENCE = 100;
const LABEL_LENGTH = 200;

const Link = options({
  label: z.string('text').transform((label) => shorten(label, LABEL_LENGTH)),
  // A name before the host could pass for the host.
  url: z
    .url({
      protocol: /^https?$/,
      normalize: true,
      error: 'an http or https address of up to 2,000 characters, with no user name',
    })
    .max(2000)
    .regex(/^https?:\/\/[^/@]+\//),
  sha256: z
    .string('64 hexadecimal digits')
    .trim()
    .toLowerCase()
    .regex(/^[0-9a-f]{64}$/)
    .optional(),
});

function linkOf(given: unknown): EvidenceLink {
  try {
    return readOptions('evidence', Link, given);
  } catch (error) {
    // The job's own function is at fault, so no other agent would do better.
    throw new TaskError((error as Error).message, { kind: 'invalid_input' });
  }
}

/** Hashes are compared by label, so a second "Invoice" would hide a change in the first. */
function withOwnLabel(link: EvidenceLink, taken: Set<string>): EvidenceLink {
  let { label } = link;
  for (let number = 2; taken.has(label); number++) label = `${link.label} (${number})`;
  taken.add(label);
  return { ...link, label };
}

export function readEvidence(given: Evidence | Evidence[] | undefined): Pick<Fact, 'evidence' | 'links'> {
  const all = [given ?? []].flat();
  const isLink = (one: unknown): boolean => typeof one === 'object' && one !== null;
  // A label that is left out loses nothing, but a link's hash would no longer be compared.
  if (all.slice(MOST_EVIDENCE).some(isLink)) {
    throw new TaskError(`It has more than ${MOST_EVIDENCE} pieces of evidence.`, { kind: 'invalid_input' });
  }
  const labels = new Set<string>();
  const read = all
    .slice(0, MOST_EVIDENCE)
    .map((one) => (isLink(one) ? withOwnLabel(linkOf(one), labels) : shorten(String(one), LABEL_LENGTH)));
  const links = read.filter((one) => typeof one !== 'string');
  return {
    evidence: read.map((one) => (typeof one === 'string' ? one : one.label)),
    links: links.length > 0 ? links : undefined,
  };
}
