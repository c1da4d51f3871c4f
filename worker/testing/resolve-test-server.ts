import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { cachedProgram, EXECUTABLE_SUFFIX, FETCH_TIMEOUT_MS, type Supplier } from '../dev-server/cached-program.js';

const VERSION = '1.38.0';
/** The name that the SDK gives its download. Each supplier keeps a folder with a program of this name. */
const FILE_NAME = `temporal-test-server-v${VERSION}${EXECUTABLE_SUFFIX}`;

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>countersign</groupId><artifactId>time-skipping</artifactId><version>0</version>
  <dependencies><dependency>
    <groupId>io.temporal</groupId><artifactId>temporal-test-server</artifactId><version>${VERSION}</version>
  </dependency></dependencies>
</project>`;

/** The SDK passes the port and later kills this process id, hence `exec`. The loop ends a server whose parent died. */
const LAUNCHER = `#!/bin/sh
(while kill -0 $$; do kill -0 $PPID || kill $$; sleep 1; done) >/dev/null 2>&1 &
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \\
  -cp "$(dirname "$0")/jars/*" io.temporal.testserver.TestServer "$@" >/dev/null 2>&1
`;

const maven: Supplier = {
  name: 'Maven',
  needs: ['mvn', 'java'],
  entry: `test-server-${VERSION}-java`,
  async fetch(scratch: string): Promise<string> {
    await writeFile(join(scratch, 'pom.xml'), POM);
    // Copies, since Maven's own folder may be emptied.
    const goal = ['--batch-mode', '--quiet', 'dependency:copy-dependencies', '-DoutputDirectory=server/jars'];
    await promisify(execFile)('mvn', goal, { cwd: scratch, timeout: FETCH_TIMEOUT_MS });
    await writeFile(join(scratch, 'server', FILE_NAME), LAUNCHER, { mode: 0o755 });
    return join(scratch, 'server');
  },
};

/** The SDK downloads only on the way to starting a server, and would do so again each day. */
const download: Supplier = {
  name: "the SDK's download",
  needs: [],
  entry: `test-server-${VERSION}-native`,
  async fetch(scratch: string): Promise<string> {
    const executable = { type: 'cached-download', version: `v${VERSION}`, downloadDir: scratch } as const;
    const environment = await TestWorkflowEnvironment.createTimeSkipping({
      server: { executable, startupTimeout: '1 minute' },
    });
    await environment.teardown();
    return scratch;
  },
};

/** The path of Temporal's time-skipping server: from Maven, or else the SDK's download. */
export async function resolveTestServer(): Promise<string> {
  const name = `Temporal's test server ${VERSION}`;
  const allow = 'this machine reach temporal.download once.';
  // Maven's server starts through a shell script.
  const ways =
    process.platform === 'win32'
      ? { suppliers: [download], advice: `Let ${allow}` }
      : {
          suppliers: [maven, download],
          advice: `Install Java and a Maven that can resolve io.temporal:temporal-test-server, or let ${allow}`,
        };
  return join(await cachedProgram({ name, ...ways }), FILE_NAME);
}
