import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionLike } from '@temporalio/client';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import { CountersignError } from '../../workflows/core/values/error.js';

type Attribute = (typeof ATTRIBUTES)[keyof typeof ATTRIBUTES];
type Services = Pick<ConnectionLike, 'workflowService' | 'operatorService'>;

/** Each type's number in Temporal's API, and its name in Temporal's CLI. */
const TYPES = { KEYWORD: { code: 2, name: 'Keyword' }, KEYWORD_LIST: { code: 7, name: 'KeywordList' } } as const;
const GRPC = { invalidArgument: 3, notFound: 5, alreadyExists: 6, permissionDenied: 7, unimplemented: 12 };
/** A server learns of a new attribute when its caches next refresh. */
const CACHE_WAIT_MS = 90_000;

export const typeNameOf = (type: Attribute['type']): string => TYPES[type].name;

const statusOf = (error: unknown): unknown => (error as { code?: unknown }).code;
const isClosedToUs = (error: unknown): boolean =>
  statusOf(error) === GRPC.permissionDenied || statusOf(error) === GRPC.unimplemented;

/** Adds the search attributes that the namespace lacks, and resolves once runs can use them. */
export async function ensureSearchAttributes(connection: Services, namespace: string): Promise<void> {
  const missing = await missingSearchAttributes(connection, namespace);
  if (missing.length === 0) return;
  const searchAttributes = Object.fromEntries(missing.map(({ name, type }) => [name, TYPES[type].code]));
  await connection.operatorService.addSearchAttributes({ namespace, searchAttributes }).catch((cause: Error) => {
    if (statusOf(cause) === GRPC.alreadyExists) return;
    const message = `${howToAdd(missing, namespace)}\nAdding them from here failed: ${cause.message}`;
    throw new CountersignError('not_set_up', message, { cause });
  });
  await dropSecondColumns(connection, namespace);
  const deadline = Date.now() + CACHE_WAIT_MS;
  for (const attribute of missing) {
    while ((await isSearchable(connection, namespace, attribute)) === false) {
      if (Date.now() > deadline) throw new CountersignError('not_set_up', howToAdd(missing, namespace));
      await sleep(200);
    }
  }
}

/** Changes nothing. An attribute of ours with the wrong type is an error. */
export async function missingSearchAttributes(connection: Services, namespace: string): Promise<Attribute[]> {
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

/**
 * On SQL, two callers that add a name at the same moment can each give it a column. Runs are then written to one and
 * searched in the other. Every caller keeps the same column, so it does not matter who tidies up.
 */
async function dropSecondColumns(connection: Services, namespace: string): Promise<void> {
  const { config } = await connection.workflowService.describeNamespace({ namespace });
  const names = config?.customSearchAttributeAliases ?? {};
  const columns = Object.keys(names).sort();
  const spare = Object.values(ATTRIBUTES).flatMap(({ name }) =>
    columns.filter((column) => names[column] === name).slice(1),
  );
  if (spare.length === 0) return;
  const customSearchAttributeAliases = Object.fromEntries(spare.map((column) => [column, '']));
  await connection.workflowService.updateNamespace({ namespace, config: { customSearchAttributeAliases } });
}

export async function assertNamespace(connection: Services, namespace: string): Promise<void> {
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
  connection: Services,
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
