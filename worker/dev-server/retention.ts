import { LOOPBACK } from '../ports.js';

const TEN_YEARS_SECONDS = 3653 * 86_400;

interface Namespace {
  /** If so, this server still has the old retention in its cache, and must not serve runs. */
  raised: boolean;
  /** The search attribute that each column holds. */
  attributeNames: Record<string, string>;
}

/** A new namespace keeps finished runs for one day. After that a run's record is gone, and its key can act again. */
export async function ensureRetention(port: number): Promise<Namespace> {
  const [{ Connection }, { msToTs }] = await Promise.all([import('@temporalio/client'), import('@temporalio/common')]);
  const connection = Connection.lazy({ address: `${LOOPBACK}:${port}` });
  const { workflowService } = connection;
  const namespace = 'default';
  try {
    const { config } = await workflowService.describeNamespace({ namespace });
    const raised = Number(config?.workflowExecutionRetentionTtl?.seconds ?? 0) < TEN_YEARS_SECONDS;
    const workflowExecutionRetentionTtl = msToTs(TEN_YEARS_SECONDS * 1000);
    if (raised) await workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl } });
    return { raised, attributeNames: config?.customSearchAttributeAliases ?? {} };
  } finally {
    await connection.close();
  }
}
