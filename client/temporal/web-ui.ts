import type { Countersign } from '../types.js';

const KEY = 'countersign.webUi';

/** Leaves the Web UI's address with the namespace, where a command in any other terminal finds it. */
export async function publishWebUi({ temporal }: Countersign, url: string): Promise<void> {
  await temporal.workflowService.updateNamespace({
    namespace: temporal.options.namespace,
    updateInfo: { data: { [KEY]: url } },
  });
}

/** The run's page in Temporal's Web UI, where its address is known. */
export async function webUiLink({ temporal }: Countersign, runId: string): Promise<string | undefined> {
  const { namespace } = temporal.options;
  const url =
    process.env.COUNTERSIGN_TEMPORAL_UI_URL ||
    (await temporal.workflowService.describeNamespace({ namespace }).then(
      ({ namespaceInfo }) => namespaceInfo?.data?.[KEY],
      // Someone who may read runs but not the namespace only goes without the link.
      () => undefined,
    ));
  return (
    url &&
    `${url.replace(/\/$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(runId)}`
  );
}
