import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { typeNameOf } from '../../worker/serving/search-attributes.js';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';

const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });

test('the namespace job adds exactly the search attributes that runs set', () => {
  expect(services.namespace.command[0].match(/--name \w+ --type \w+/g)).toEqual(
    Object.values(ATTRIBUTES).map(({ name, type }) => `--name ${name} --type ${typeNameOf(type)}`),
  );
});

test.each(Object.keys(services))('%s is pinned, checked, on loopback and without a default secret', (name) => {
  const { image, build, restart, healthcheck, ports = [], environment = {} } = services[name];
  if (!build) expect(image).toMatch(/:\d+\.\d+/);
  if (restart) expect(healthcheck.test).toBeDefined();
  expect(ports.filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([]);
  const secrets = Object.entries(environment).filter(([variable]) => /PASSWORD|PWD|SECRET|KEY/.test(variable));
  for (const [, value] of secrets) expect(value).toMatch(/^(\$\{\w+:\?|\/keys\/)/);
});

test('the worker and the inbox each get the half of the key that is theirs, and no other', () => {
  const { key, worker, inbox } = services;
  const [, secret, open] = /key (\S+) --public (\S+)/.exec(key.command[0]);
  const mounted = (file) => [`${key.volumes.find((volume) => file.startsWith(volume.split(':')[1]))}:ro`];
  expect([inbox.environment.COUNTERSIGN_SIGNING_KEY, inbox.volumes]).toEqual([secret, mounted(secret)]);
  expect([worker.environment.COUNTERSIGN_PUBLIC_KEYS, worker.volumes]).toEqual([open, mounted(open)]);
  expect(mounted(secret)).not.toEqual(mounted(open));
});
