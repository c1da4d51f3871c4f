import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { keptKey, writeKey } from '../../../client/signing/key-files.js';
import { idOfKey, publicPartOf, readPublicKeys } from '../../../client/signing/keys.js';
import { shortIdOf } from '../../../client/signing/worker-identity.js';
import { badOption } from '../fault.js';
import { nonBlank } from '../options.js';
import { plain, plainJson, print } from '../output/terminal.js';

interface KeyOptions {
  public?: string;
  json?: boolean;
}

/** A second run changes nothing, so a set-up can run it at every start. */
function makeKey(file: string, options: KeyOptions): void {
  const { public: publicFile = `${file.replace(/\.key$/, '')}.pub`, json } = options;
  if (resolve(file) === resolve(publicFile)) throw badOption('Each half needs its own file.');
  // Whoever finds such a file would hand it out.
  if (/\.pub$/i.test(file)) throw badOption("Name the private key's file, such as countersign.key, not a .pub.");
  const made = !existsSync(file);
  const known = existsSync(publicFile) ? readPublicKeys('--public', [publicFile]).map(idOfKey) : undefined;
  const key = made && known ? undefined : keptKey('The command', file);
  if (!key || known?.includes(idOfKey(key)) === false) {
    throw badOption(`${publicFile} holds another key, which older exports need. Give the new one another name.`);
  }
  if (!known) writeKey(publicFile, publicPartOf(key));
  const lines = [
    made ? `Made the key ${shortIdOf(key)}.` : `Kept the key ${shortIdOf(key)}, which was there already.`,
    `  For the inbox, and nobody else:  COUNTERSIGN_SIGNING_KEY=${plain(file)}`,
    `  For workers and gateways:        COUNTERSIGN_PUBLIC_KEYS=${plain(publicFile)}`,
  ];
  print(...(json ? [plainJson({ id: idOfKey(key), made, private: file, public: publicFile })] : lines));
}

export function addKeyCommand(program: Command): void {
  program
    .command('key')
    .description('make the key with which the inbox signs answers')
    .argument('[file]', 'where the private key goes; one that is there is kept', nonBlank, 'countersign.key')
    .option('--public <file>', 'where the public key goes (default: the same name with .pub)', nonBlank)
    .option('--json', 'print JSON')
    .action(makeKey);
}
