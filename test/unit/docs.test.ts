import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';

const pages = ['.', 'docs'].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);
const read = (file) => readFileSync(file, 'utf8');
const unindented = (text) => text.replace(/^ +/gm, '').trim();
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(pages)('%s', (page) => {
  test('its code is an excerpt of the file that it names', () => {
    const blocks = [...read(page).matchAll(/(?:<!-- from: (\S+) -->\s+)?^```(\w+)\n(.*?)^```/gms)];
    const strays = blocks.filter(([, file, language, code]) =>
      file ? !unindented(read(file)).includes(unindented(code)) : language === 'ts',
    );
    expect(strays.map(([block]) => block)).toEqual([]);
  });

  test('no two headings share an anchor', () => {
    expect(anchorsOf(page).filter((anchor, index, all) => all.indexOf(anchor) < index)).toEqual([]);
  });

  test('its links lead somewhere', () => {
    const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
