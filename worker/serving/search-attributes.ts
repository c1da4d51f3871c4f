import type { ConnectionLike } from '@temporalio/client';
import { poll } from '../../client/temporal/poll.js';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { inTurn } from './set-up-turn.js';

type Attribute = (typeof ATTRIBUTES)[keyof typeof ATTRIBUTES];

/** Each type's number in Temporal's API, and its name in Temporal's CLI. */
const TYPES = { KEYWORD: { code: 2, name: 'Keyword' }, KEYWORD_LIST: { code: 7, name: 'KeywordList' } } as const;
const GRPC = { invalidArgument: 3, notFound: 5, alreadyExists: 6, permissionDenied: 7, unimplemented: 12 };
/** A server learns of a new attribute when its caches next refresh, which can take a minute. */
const CACHE_WAITS_MS = Array<number>(450).fill(200);

export const typeNameOf = (type: Attribute['type']): string => TYPES[type].name;

const statusOf = (error: unknown): unknown => (error as { code?: unknown }).code;
const isClosedToUs = (error: unknown): boolean =>
  statusOf(error) === GRPC.permissionDenied || statusOf(error) === GRPC.unimplemented;

/** Adds the search attributes that the namespace lacks, and resolves once runs can use them. It removes nothing. */
export async function ensureSearchAttributes(connection: ConnectionLike, namespace: string): Promise<void> {
  const missing = await missingSearchAttributes(connection, namespace);
  const [first] = missing;
  if (!first) return;
  const searchAttributes = Object.fromEntries(missing.map(({ name, type }) => [name, TYPES[type].code]));
  const add = (): Promise<unknown> => connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
  // On SQL, two callers that add a name at the same moment can each give it a column. A server that cannot search has none.
  const hasColumns = (await isSearchable(connection, namespace, first)) !== undefined;
  await (hasColumns ? inTurn(connection, namespace, add) : add()).catch((cause: Error) => {
    if (statusOf(cause) === GRPC.alreadyExists) return;
    const message = `${howToAdd(missing, namespace)}\nAdding them from here failed: ${cause.message}`;
    throw new CountersignError('not_set_up', message, { cause });
  });
  await assertOneColumnEach(connection, namespace);
  const areSearchable = async (): Promise<boolean> =>
    !(await Promise.all(missing.map((attribute) => isSearchable(connection, namespace, attribute)))).includes(false);
  if (!(await poll(CACHE_WAITS_MS, areSearchable)))
    throw new CountersignError('not_set_up', howToAdd(missing, namespace));
}

/** Changes nothing. An attribute of ours with the wrong type, or with two columns, is an error. */
export async function missingSearchAttributes(connection: ConnectionLike, namespace: string): Promise<Attribute[]> {
  const wanted = Object.values(ATTRIBUTES);
  const listed = await connection.operatorService.listSearchAttributes({ namespace }).catch(async (error: unknown) => {
    if (isClosedToUs(error)) return undefined;
    await assertNamespace(connection, namespace);
    throw error;
  });
  if (!listed) {
    const searchable = await Promise.all(wanted.map((attribute) => isSearchable(connection, namespace, attribute)));
    return wanted.filter((_, index) => !searchable[index]);
  }
  const types = listed.customAttributes;
  const clash = wanted.find(({ name, type }) => name in types && types[name] !== TYPES[type].code);
  if (clash) {
    throw new CountersignError(
      'not_set_up',
      `In the namespace "${namespace}", the search attribute ${clash.name} must be a ${typeNameOf(clash.type)}. ` +
        `Remove it with: temporal operator search-attribute remove --namespace ${namespace} --name ${clash.name}`,
    );
  }
  await assertOneColumnEach(connection, namespace);
  return wanted.filter(({ name }) => !(name in types));
}

export function howToAdd(missing: Attribute[], namespace: string): string {
  const flags = (format: (name: string, type: string) => string): string =>
    missing.map(({ name, type }) => format(name, typeNameOf(type))).join(' ');
  return [
    `The namespace "${namespace}" lacks search attributes. An administrator adds them with:`,
    `  temporal operator search-attribute create --namespace ${namespace} ${flags((name, type) => `--name ${name} --type ${type}`)}`,
    'or, on Temporal Cloud:',
    `  tcld namespace search-attributes add --namespace ${namespace} ${flags((name, type) => `--search-attribute ${name}=${type}`)}`,
  ].join('\n');
}

/** Every column but the first that holds one of our attributes, with the attribute's name. Only SQL has columns. */
async function spareColumns(connection: ConnectionLike, namespace: string): Promise<[column: string, name: string][]> {
  const { config } = await connection.workflowService.describeNamespace({ namespace });
  const columns = Object.entries(config?.customSearchAttributeAliases ?? {}).sort();
  return Object.values(ATTRIBUTES).flatMap(({ name }) => columns.filter(([, held]) => held === name).slice(1));
}

async function assertOneColumnEach(connection: ConnectionLike, namespace: string): Promise<void> {
  const names = new Set((await spareColumns(connection, namespace)).map(([, name]) => name));
  if (names.size === 0) return;
  throw new CountersignError(
    'not_set_up',
    `In the namespace "${namespace}", more than one column holds ${[...names].join(' and ')}, so lists would miss runs. ` +
      `Remove the spare columns with: countersign doctor --repair --namespace ${namespace}`,
  );
}

/** What runs wrote to these columns can no longer be searched, so only a person may ask for this. */
export async function removeSpareColumns(connection: ConnectionLike, namespace: string): Promise<string[]> {
  const spare = await spareColumns(connection, namespace);
  if (spare.length === 0) return [];
  const customSearchAttributeAliases = Object.fromEntries(spare.map(([column]) => [column, '']));
  await connection.workflowService.updateNamespace({ namespace, config: { customSearchAttributeAliases } });
  return spare.map(([column, name]) => `${column} (${name})`);
}

export async function assertNamespace(connection: ConnectionLike, namespace: string): Promise<void> {
  await connection.workflowService.describeNamespace({ namespace }).catch((cause: unknown) => {
    if (statusOf(cause) !== GRPC.notFound) throw cause;
    throw new CountersignError(
      'not_set_up',
      `Temporal has no namespace "${namespace}". Check TEMPORAL_NAMESPACE, or create it with: ` +
        `temporal operator namespace create --namespace ${namespace} --retention 3653d`,
      { cause },
    );
  });
}

/** A query that names an unknown attribute is refused. Undefined on the time-skipping server, which cannot search. */
async function isSearchable(
  connection: ConnectionLike,
  namespace: string,
  { name }: Attribute,
): Promise<boolean | undefined> {
  try {
    await connection.workflowService.countWorkflowExecutions({ namespace, query: `${name} = '-'` });
    return true;
  } catch (error) {
    if (statusOf(error) === GRPC.invalidArgument) return false;
    if (statusOf(error) === GRPC.unimplemented) return undefined;
    throw error;
  }
}
