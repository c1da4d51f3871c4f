/** Writes docs/api.md from the built declarations: each export of the package, and the types that those mention. */

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Node, SyntaxKind } from 'typescript/ast';
import { API, type Checker, SymbolFlags, type Symbol as TypeSymbol } from 'typescript/sync';

const DIST = resolve('dist');
/** Users pass these on without looking inside, so their parts are left out. */
const OPAQUE = /^(Job|Task|JobHandle|Activities|countersign[A-Z]\w+)$/;

const INTRODUCTION = `# API reference

Everything that the package exports, by import path, followed by the types that those exports mention. This page is
generated from the package's type declarations, by \`npm run docs:api\`. For explanations and examples, start with
[Jobs](jobs.md) or [Guards](guards.md).`;

type Module = [specifier: string, exported: TypeSymbol[]];

interface Entry {
  title: string;
  code: string;
  mentions: TypeSymbol[];
}

const anchorOf = (title: string): string =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const linkTo = (text: string, title: string): string => `[\`${text}\`](#${anchorOf(title)})`;

function titleOf({ name, flags }: TypeSymbol): string {
  if (flags & SymbolFlags.Class) return `class ${name}`;
  if (flags & SymbolFlags.Function) return `function ${name}`;
  return flags & SymbolFlags.Variable ? `const ${name}` : `type ${name}`;
}

const targetOf = (checker: Checker, symbol: TypeSymbol): TypeSymbol =>
  symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

function identifiersIn(node: Node): Node[] {
  if (node.kind === SyntaxKind.Identifier) return [node];
  return [...node.childrenIter()].flatMap(identifiersIn);
}

const isOurType = ({ flags, declarations }: TypeSymbol): boolean =>
  Boolean(flags & (SymbolFlags.Interface | SymbolFlags.TypeAlias | SymbolFlags.Class)) &&
  declarations.some(({ path }) => path.toLowerCase().startsWith(DIST.toLowerCase()));

function codeOf(node: Node, isOpaque: boolean): string {
  const file = node.getSourceFile();
  const whole = file.text.slice(node.getStart(file, true), node.getEnd());
  const text = whole.replace(/^(export )?(declare )?/gm, '');
  return isOpaque ? text.replace(/( extends [^<>{]*<[^{]*)? \{\n.*/s, ' { /* internal */ }') : text;
}

function entryOf(checker: Checker, symbol: TypeSymbol): Entry {
  const isOpaque = OPAQUE.test(symbol.name);
  // A variable's comment stands before its statement.
  const nodes = symbol.declarations
    .map((handle) => handle.resolve() as Node)
    .map((node) => (node.kind === SyntaxKind.VariableDeclaration ? node.parent.parent : node));
  const mentions = (isOpaque ? [] : checker.getSymbolAtLocation(nodes.flatMap(identifiersIn)))
    .flatMap((found) => (found ? targetOf(checker, found) : []))
    .filter((other) => other !== symbol && isOurType(other));
  const code = nodes.map((node) => codeOf(node, isOpaque)).join('\n');
  return { title: titleOf(symbol), code, mentions: [...new Set(mentions)] };
}

function sectionOf({ title, code, mentions }: Entry, link: (symbol: TypeSymbol) => string): string {
  const links = mentions.map(link);
  return `### ${title}\n\n\`\`\`typescript\n${code}\n\`\`\`${links.length > 0 ? `\n\nSee ${links.join(', ')}.` : ''}`;
}

/** Namesakes would share an anchor, so their titles also say where each is from. */
function tellApart(entries: Map<TypeSymbol, Entry>, modules: Module[]): void {
  const titles = [...entries.values()].map(({ title }) => title);
  for (const [symbol, entry] of entries) {
    if (titles.indexOf(entry.title) === titles.lastIndexOf(entry.title)) continue;
    const [from = 'not exported'] = modules.find(([, exported]) => exported.includes(symbol)) ?? [];
    entry.title += ` (${from})`;
  }
}

function pageOf(checker: Checker, modules: Module[]): string {
  const entries = new Map<TypeSymbol, Entry>();
  const describeNew = (symbol: TypeSymbol): Entry[] => {
    if (entries.has(symbol)) return [];
    entries.set(symbol, entryOf(checker, symbol));
    return [entries.get(symbol) as Entry];
  };
  const described = modules.map(([specifier, exported]) => ({
    specifier,
    exported,
    own: exported.flatMap(describeNew),
  }));
  const mentioned: Entry[] = [];
  // A map's iterator also visits what is added meanwhile.
  for (const { mentions } of entries.values()) mentioned.push(...mentions.flatMap(describeNew));
  tellApart(entries, modules);

  const link = (symbol: TypeSymbol): string => linkTo(symbol.name, (entries.get(symbol) as Entry).title);
  const sectionsOf = (some: Entry[]): string[] =>
    some.sort((a, b) => a.title.localeCompare(b.title, 'en')).map((entry) => sectionOf(entry, link));
  const parts = described.flatMap(({ specifier, exported, own }) => [
    `## ${specifier}`,
    `Exports ${exported.map(link).join(', ')}.`,
    ...sectionsOf(own),
  ]);
  const contents = modules.map(([specifier]) => `- ${linkTo(specifier, specifier)}`).join('\n');
  return `${[INTRODUCTION, contents, ...parts, '## Mentioned types', ...sectionsOf(mentioned)].join('\n\n')}\n`;
}

function unformatted(): string {
  const { name, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const files = Object.entries<string>(exports)
    .filter(([, file]) => file.endsWith('.js'))
    .map(([path, file]) => [name + path.slice(1), resolve(file.replace(/\.js$/, '.d.ts'))] as const);
  const api = new API();
  try {
    const { options } = api.parseCommandLine(['--module', 'nodenext']);
    const { checker } = api
      .createProgram(
        files.map(([, file]) => file),
        options,
      )
      .getProject();
    const exportsOf = (file: string): TypeSymbol[] =>
      checker
        .getExportsOfModule(checker.getSymbolOfSourceFile(file) as TypeSymbol)
        .map((symbol) => targetOf(checker, symbol))
        .sort((a, b) => titleOf(a).localeCompare(titleOf(b), 'en'));
    return pageOf(
      checker,
      files.map(([specifier, file]) => [specifier, exportsOf(file)]),
    );
  } finally {
    api.close();
  }
}

export const apiReference = (): string =>
  execFileSync('node_modules/.bin/biome', ['format', '--stdin-file-path=docs/api.md'], {
    input: unformatted(),
    encoding: 'utf8',
  });
