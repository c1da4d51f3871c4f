import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type EphemeralServerExecutable, TestWorkflowEnvironment } from '@temporalio/testing';
import which from 'which';
import { CountersignError } from '../../workflows/core/values/error.js';
import { cachedFile } from '../dev-server/cached-file.js';
import { ensureSearchAttributes } from '../serving/search-attributes.js';

const VERSION = '1.38.0';
const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>countersign</groupId><artifactId>time-skipping</artifactId><version>0</version>
  <dependencies><dependency>
    <groupId>io.temporal</groupId><artifactId>temporal-test-server</artifactId><version>${VERSION}</version>
  </dependency></dependencies>
</project>`;

/** The SDK passes the port and later kills this process id, hence `exec`. The loop ends a server whose parent died. */
const launcher = (classpath: string): string => `#!/bin/sh
(while kill -0 $$; do kill -0 $PPID || kill $$; sleep 1; done) >/dev/null 2>&1 &
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \\
  -cp '${classpath.replaceAll("'", `'\\''`)}' io.temporal.testserver.TestServer "$@" >/dev/null 2>&1
`;

/** Temporal's test server, whose clock jumps while a test awaits a result or calls `sleep`. */
export async function startTimeSkipping(): Promise<TestWorkflowEnvironment> {
  const environment = await TestWorkflowEnvironment.createTimeSkipping({
    server: { executable: await executable(), startupTimeout: '1 minute' },
  });
  try {
    await ensureSearchAttributes(environment.connection, 'default');
    return environment;
  } catch (error) {
    await environment.teardown();
    throw error;
  }
}

async function executable(): Promise<EphemeralServerExecutable> {
  const tools = await Promise.all(['mvn', 'java'].map((tool) => which(tool, { nothrow: true })));
  if (process.platform === 'win32' || tools.includes(null)) return { type: 'cached-download' };
  return { type: 'existing-path', path: await cachedFile(`temporal-test-server-${VERSION}`, writeLauncher) };
}

async function writeLauncher(scratch: string): Promise<string> {
  await writeFile(join(scratch, 'pom.xml'), POM);
  const goal = ['--batch-mode', '--quiet', 'dependency:build-classpath', '-Dmdep.outputFile=classpath'];
  await promisify(execFile)('mvn', goal, { cwd: scratch }).catch((cause: Error & { stdout: string }) => {
    const reason = cause.stdout.split('\n')[0] || cause.message;
    throw new CountersignError('not_set_up', `Maven could not fetch Temporal's test server. ${reason}`, { cause });
  });
  const file = join(scratch, 'launcher');
  await writeFile(file, launcher(await readFile(join(scratch, 'classpath'), 'utf8')), { mode: 0o755 });
  return file;
}
