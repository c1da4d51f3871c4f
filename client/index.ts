export { CountersignError } from '../workflows/core/error.js';
export type { Person } from '../workflows/core/people.js';
export type {
  Answer,
  Decision,
  RequestRecord,
  Round,
  RunRecord,
  RunStatus,
  Verdict,
} from '../workflows/core/record.js';
export { connect } from './connect.js';
export type * from './types.js';
