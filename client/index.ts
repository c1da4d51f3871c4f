export type {
  Answer,
  Decision,
  RequestRecord,
  Round,
  RunRecord,
  RunStatus,
  Verdict,
} from '../workflows/core/protocol/record.js';
export { CountersignError } from '../workflows/core/values/error.js';
export type { Person } from '../workflows/core/values/people.js';
export { connect } from './connect.js';
export type * from './types.js';
