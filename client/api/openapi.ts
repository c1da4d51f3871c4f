import { createRequire } from 'node:module';
import { z } from 'zod';
import type { JobDescription } from '../tools/transport.js';
import { Fault, JobList, Report, StartBody, WaitQuery } from './schemas.js';

export const { version: VERSION } = createRequire(import.meta.url)('countersign/package.json') as { version: string };

function schemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const json = (schema: object): object => ({ content: { 'application/json': { schema } } });
const named = (name: string): object => json({ $ref: `#/components/schemas/${name}` });
const inPath = (name: string): object => ({ name, in: 'path', required: true, schema: { type: 'string' } });

const WAITING = Object.entries(WaitQuery.shape).map(([name, schema]) => ({
  name,
  in: 'query',
  description: schema.description,
  schema: schemaOf(schema),
}));

const replies = (name: string, description: string): object => ({
  200: { description, ...named(name) },
  default: { description: 'The request was not served.', ...named('Fault') },
});

const REPORT = replies('Report', 'What is true of the run now. Read its status.');

const start = (more: object): object => ({
  post: { summary: 'Start a run, or find the one that this call has', parameters: WAITING, responses: REPORT, ...more },
});

function pathOf({ name, description, inputSchema }: JobDescription): [string, object] {
  const body = schemaOf(StartBody);
  // With an id of its own, a reference inside the job's schema keeps its meaning here.
  const input = { ...inputSchema, $id: `urn:countersign:input:${name}` };
  const requestBody = { required: true, ...json({ ...body, properties: { ...body.properties, input } }) };
  return [`/v1/jobs/${name}/runs`, start({ operationId: `start_${name}`, description, requestBody })];
}

/** Each of `jobs` gets an operation of its own, with the schema of its input. */
export function openApiDocument(url: URL, jobs: JobDescription[]): object {
  const schemas = Object.entries({ StartBody, Report, JobList, Fault }).map(([name, one]) => [name, schemaOf(one)]);
  return {
    openapi: '3.1.0',
    info: { title: 'Countersign', description: 'Agents propose here. Only people can answer.', version: VERSION },
    servers: [{ url: url.origin }],
    security: [{ agentToken: [] }],
    paths: {
      '/v1/jobs': {
        get: { operationId: 'listJobs', summary: "List the token's jobs", responses: replies('JobList', 'The jobs.') },
      },
      '/v1/jobs/{job}/runs': {
        parameters: [inPath('job')],
        ...start({ operationId: 'startRun', requestBody: { required: true, ...named('StartBody') } }),
      },
      ...Object.fromEntries(jobs.map(pathOf)),
      '/v1/runs/{runId}': {
        parameters: [inPath('runId')],
        get: { operationId: 'readRun', summary: 'Read a run, or wait for it', parameters: WAITING, responses: REPORT },
        delete: { operationId: 'cancelRun', summary: 'Cancel a run unless its action has started', responses: REPORT },
      },
    },
    components: {
      schemas: Object.fromEntries(schemas),
      securitySchemes: { agentToken: { type: 'http', scheme: 'bearer' } },
    },
  };
}
